#include "services/stand_in_model/anthropic/request.h"

#include <algorithm>

#include "services/lib/base/status.h"
#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr int kMinThinkingBudget = 1024;

void CheckFields(const Node& root, const Request& request) {
  root.AllowOnly(
      {"model",         "max_tokens",         "messages",    "system",        "stream",
       "tools",         "tool_choice",        "thinking",    "output_config", "cache_control",
       "metadata",      "stop_sequences",     "diagnostics", "service_tier",  "speed",
       "inference_geo", "container",          "temperature", "top_p",         "top_k",
       "compaction",    "context_management", "thread",      "resumption",    "anthropic_version",
       "anthropic_beta"});
  const auto needs_beta = [&](absl::string_view field, Words betas) {
    const auto is_on = [&](absl::string_view beta) { return request.betas.contains(beta); };
    if (std::ranges::none_of(betas, is_on)) root[field].Forbid();
  };
  needs_beta("context_management", {"context-management-2025-06-27", "compact-2026-01-12"});
  needs_beta("compaction", {kCompactionBeta});
  needs_beta("thread", {"message-threads-2026-08-12"});
  needs_beta("resumption", {"resumption-2026-10-08"});
  if (request.current_version) {
    for (const char* field : {"temperature", "top_p", "top_k"}) root[field].Forbid();
  }
}

void ReadEffort(const Node& config, Request& request) {
  config.AllowOnly({"effort", "format"});
  const Model& model = request.model;
  const Node effort = config["effort"];
  request.effort = effort.OneOf({"low", "medium", "high", "xhigh", "max"}, model.default_effort);
  if ((effort.present() && model.default_effort.empty()) ||
      (request.effort == "xhigh" && model.version < 47) ||
      (request.effort == "max" && model.version < 46)) {
    effort.Fail(absl::StrCat("This model does not support effort '", request.effort, "'."));
  }
}

void ReadThinkingType(const Node& thinking, Request& request) {
  const Model& model = request.model;
  if (!thinking.present()) {
    request.thinking = model.version >= 50 ? "adaptive" : "disabled";
    return;
  }
  const absl::string_view type = request.thinking =
      thinking.Required("type").OneOf({"adaptive", "enabled", "disabled", "between_tools"});
  if (type == "adaptive") {
    if (model.Has(kAdaptiveThinking)) return;
    Refuse(thinking, "adaptive thinking is not supported on this model");
  } else if (!model.Has(type == "enabled"    ? kBudgetedThinking
                        : type == "disabled" ? kNoThinking
                                             : kThinkingBetweenTools)) {
    Refuse(thinking, "\"thinking.type.", type, "\" is not supported for this model.");
  } else if (model.Has(kThinksAtTopEfforts) && IsAnyOf(request.effort, {"xhigh", "max"})) {
    Refuse(thinking, "\"thinking.type.", type, "\" is not supported at effort '", request.effort,
           "'.");
  }
}

void ReadThinking(const Node& thinking, Request& request) {
  thinking.AllowOnly({"type", "budget_tokens", "display", "block_binding"});
  ReadThinkingType(thinking, request);
  if (request.thinking != "enabled") {
    thinking["budget_tokens"].Forbid();
  } else if (thinking.Required("budget_tokens").Integer(0, kMinThinkingBudget) >=
             request.max_tokens) {
    Refuse(thinking, "`max_tokens` must be greater than `thinking.budget_tokens`.");
  }

  const absl::string_view display =
      thinking["display"].String(request.model.version >= 47 ? "omitted" : "summarized");
  if (!(display == "updates" && request.betas.contains("thinking-display-updates-2026-08-18")) &&
      !(display == "titles" && request.betas.contains("thinking-display-titles-2026-12-01"))) {
    thinking["display"].OneOf({"omitted", "summarized"});
  }
  request.shows_thinking = display != "omitted";

  const Node binding = thinking["block_binding"];
  if (!request.betas.contains(kBindingBeta) || request.thinking == "disabled") binding.Forbid();
  binding.AllowOnly({"prefix_mismatch_behavior"});
  request.drops_stale_thinking =
      binding["prefix_mismatch_behavior"].OneOf({"error", "drop_block"}) == "drop_block";
}

void ReadSettings(const Node& root, Request& request) {
  request.max_tokens = root.Required("max_tokens").Integer(0);
  if (request.max_tokens > request.model.output_tokens) {
    root["max_tokens"].Fail(absl::StrCat(
        request.max_tokens, " > ", request.model.output_tokens,
        ", which is the maximum allowed number of output tokens for ", request.model_id));
  }
  request.compacts = root["compaction"].present();
  request.speed = root["speed"].String();
  if (const std::vector<Node> stops = root["stop_sequences"].Items(); !stops.empty()) {
    request.first_stop_sequence = stops[0].String();
  }
  ReadEffort(root["output_config"], request);
  ReadThinking(root["thinking"], request);
}

void CheckLength(const Node& root, int64_t max_tokens, const Request& request) {
  const int64_t limit = std::min<int64_t>(max_tokens, request.model.context_tokens);
  int64_t tokens = 0;
  for (const Block& block : request.blocks) tokens += block.tokens;
  if (tokens > limit) Refuse(root, "prompt is too long: ", tokens, " tokens > ", limit, " maximum");
}

}  // namespace

absl::StatusOr<Request> ReadRequest(const Headers& headers, const Json& document,
                                    const ElidedBody& body, const Script& script,
                                    const Address& address) {
  Request request;
  absl::Status problem;
  const Node root(document, problem);
  RETURN_IF_ERROR(ReadEnvelope(headers, root, address, request));
  CheckFields(root, request);
  RETURN_IF_ERROR(problem);
  RETURN_IF_ERROR(ChooseModel(address, script, request));

  ReadSettings(root, request);
  ReadTools(root, request);
  ReadMessages(root, body, request);
  CheckCompaction(root, request);
  CheckCacheMarkers(root, request);
  CheckImages(root, script.limits.images, request);
  CheckLength(root, script.limits.context_tokens, request);
  RETURN_IF_ERROR(problem);
  return request;
}

}  // namespace steadyhand::stand_in::anthropic
