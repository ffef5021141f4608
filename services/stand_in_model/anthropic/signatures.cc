#include "services/stand_in_model/anthropic/signatures.h"

#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr absl::string_view kInvalid = ": Invalid `signature` in `thinking` block.";

// Three digests.
struct Record {
  std::string prefix;
  // For thinking, the thinking before it. For a summary, the head of the prompt.
  std::string previous;
  std::string text;
};

std::optional<Record> RecordOf(const Block& block) {
  const std::string payload = Unseal(block.type, block.signature).value_or("");
  if (payload.size() != 3 * kDigestLength) return std::nullopt;
  const std::vector<std::string> fields = absl::StrSplit(payload, absl::ByLength(kDigestLength));
  return Record{fields[0], fields[1], fields[2]};
}

// A summary stands for the messages that it replaced, so the turns kept after it stay valid.
absl::Status ResumeAfterSummary(const Block& block, Binding& binding) {
  const std::optional<Record> record = RecordOf(block);
  if (!record || record->text != Digest(block.text)) {
    return absl::InvalidArgumentError(block.path + ": Invalid `signature` in `compaction` block.");
  }
  if (record->previous == binding.head) binding.prefix = record->prefix;
  return absl::OkStatus();
}

bool InLatestReply(const Request& request, const Block& block) {
  for (auto message = request.messages.rbegin(); message != request.messages.rend(); ++message) {
    if (message->role == "assistant") return &block >= request.blocks.data() + message->begin;
  }
  return false;
}

}  // namespace

absl::StatusOr<Binding> CheckSignatures(Request& request) {
  const std::string nothing = Digest("");
  Binding binding{.prefix = nothing, .previous = nothing, .head = nothing};
  for (Block& block : request.blocks) {
    if (!block.IsThinking()) {
      binding.prefix = Digest(absl::StrCat(binding.prefix, block.role, block.canonical));
    }
    if (IsAnyOf(block.role, {"tools", "prompt"})) binding.head = binding.prefix;
    if (block.IsSummary()) RETURN_IF_ERROR(ResumeAfterSummary(block, binding));
    if (block.type != "thinking") continue;
    const std::optional<Record> record = RecordOf(block);
    const bool modified = record && record->text != Digest(block.text);
    if (modified && InLatestReply(request, block)) {
      return absl::InvalidArgumentError(
          block.path +
          ": `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be "
          "modified.");
    }
    if (!record || modified) return absl::InvalidArgumentError(absl::StrCat(block.path, kInvalid));
    // The oldest blocks may be left out, so the first one that is sent may follow any other.
    const bool in_place = record->prefix == binding.prefix &&
                          (binding.previous == nothing || record->previous == binding.previous);
    if (in_place || !request.model.Has(kChecksPrefix)) {
      binding.previous = Digest(block.signature);
    } else if (request.drops_stale_thinking) {
      binding.dropped.push_back(block.path);
      block.canonical.clear();
      block.tokens = 0;
    } else {
      return absl::InvalidArgumentError(StaleSignatureMessage(block.path));
    }
  }
  return binding;
}

std::string Sign(const Binding& binding, absl::string_view thinking) {
  return Seal("thinking", absl::StrCat(binding.prefix, binding.previous, Digest(thinking)));
}

std::string SignSummary(const Binding& binding, const Model& model, absl::string_view summary) {
  const std::string head = model.Has(kChecksPrefix) ? binding.head : Digest("unchecked");
  return Seal("compaction", absl::StrCat(binding.prefix, head, Digest(summary)));
}

std::string StaleSignatureMessage(absl::string_view path) {
  return absl::StrCat(path, kInvalid,
                      " The block is bound to a different conversation. Remove the block, or set "
                      "`thinking.block_binding.prefix_mismatch_behavior` to \"drop_block\".");
}

}  // namespace steadyhand::stand_in::anthropic
