#include "services/lib/base/status.h"
#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

void CheckSummaryRequest(const Node& root, const Request& request) {
  const Node compaction = root["compaction"];
  compaction.AllowOnly({"type", "instructions"});
  compaction.Required("type").OneOf({"summarize"});
  compaction["instructions"].String();
  if (request.model.version < 46) compaction.Fail("This model does not support compaction.");
  if (root["context_management"].present() || !root["stop_sequences"].Items().empty() ||
      root["output_config"]["format"].present() ||
      IsAnyOf(root["tool_choice"]["type"].String(), {"any", "tool"})) {
    compaction.Fail(
        "cannot be used with context_management, stop_sequences, output_config.format or a "
        "forced tool");
  }
}

void CheckSummaryBlock(const Node& root, const Block& block, const Request& request) {
  if (!request.betas.contains(kCompactionBeta)) {
    Refuse(root, block.path, ": a `compaction` block needs the beta ", kCompactionBeta);
  }
  if (&block != request.blocks.data() + request.messages.front().begin) {
    root.Reject(WithReason(
        absl::InvalidArgumentError(block.path +
                                   ": the one `compaction` block must come first in `messages`"),
        "compaction_block_misplaced"));
  }
  for (const Node& edit : root["context_management"]["edits"].Items()) {
    if (edit["type"].String() == "compact_20260112") {
      edit.Fail("cannot be used after on-demand compaction");
    }
  }
}

}  // namespace

void CheckCompaction(const Node& root, const Request& request) {
  if (request.compacts) CheckSummaryRequest(root, request);
  for (const Block& block : request.blocks) {
    if (block.IsSummary()) CheckSummaryBlock(root, block, request);
  }
}

}  // namespace steadyhand::stand_in::anthropic
