#include "services/planner/loop/converse.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/planner/loop/ending.h"
#include "services/planner/loop/messages.h"
#include "services/planner/models/model_table.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxFailuresInARow = 10;
constexpr int kMaxFruitlessReplies = 5;

steps::Finish Fail(v1::FailureReason reason, absl::string_view message) {
  return {Failed(reason, message)};
}

steps::Record Pruned(const v1::ConversationPruned& prune) {
  steps::Record record;
  *record.event.mutable_conversation_pruned() = prune;
  return record;
}

Step MakeRoom(const Conversation& conversation, const ModelFacts& model, absl::string_view why) {
  if (const auto prune = PlanPrune(conversation, model.info)) return Pruned(*prune);
  return Fail(v1::FAILURE_REASON_CONTEXT_EXHAUSTED,
              absl::StrCat("nothing is left to prune, and ", why));
}

// Nothing if the call is simply to be tried again.
std::optional<Step> AfterFailure(const v1::ModelCallFailed& failure, const Dialogue& dialogue,
                                 const ModelFacts& model) {
  const Conversation& conversation = dialogue.conversation;
  const bool transient = failure.fault() == v1::MODEL_FAULT_TRANSIENT;
  if (dialogue.failures_in_a_row >= kMaxFailuresInARow) {
    return Fail(
        transient ? v1::FAILURE_REASON_MODEL_UNAVAILABLE : v1::FAILURE_REASON_MODEL_REJECTED,
        absl::StrCat(kMaxFailuresInARow, " calls in a row failed. The last time, ",
                     failure.message()));
  }
  if (transient) return std::nullopt;
  if (failure.fault() == v1::MODEL_FAULT_TOO_LARGE) {
    return MakeRoom(conversation, model, failure.message());
  }
  if (failure.fault() == v1::MODEL_FAULT_STALE_REASONING &&
      conversation.reasoning_dropped_before < conversation.turns.back().sequence) {
    v1::ConversationPruned prune;
    prune.set_conversation(conversation.start.conversation());
    prune.set_drop_reasoning(true);
    return Pruned(prune);
  }
  return Fail(v1::FAILURE_REASON_MODEL_REJECTED, failure.message());
}

// For a reply that neither asked for actions nor finished. Nothing if the model is simply to be
// asked again.
std::optional<Step> AfterIdleReply(const v1::ModelReplied& reply, const Conversation& conversation,
                                   const ModelFacts& model) {
  switch (reply.stop_reason()) {
    case v1::STOP_REASON_TOOL_USE:
    case v1::STOP_REASON_END_TURN:
      return steps::Record{Nudge(conversation)};
    case v1::STOP_REASON_MAX_TOKENS:
    case v1::STOP_REASON_PAUSED:
    case v1::STOP_REASON_INCOMPLETE:
      return std::nullopt;
    case v1::STOP_REASON_CONTEXT_FULL:
      return MakeRoom(conversation, model, "the model's context window is full");
    case v1::STOP_REASON_REFUSAL:
      return Fail(v1::FAILURE_REASON_MODEL_REFUSED, "the model declined: " + reply.stop_detail());
    default:
      return Fail(v1::FAILURE_REASON_NO_PROGRESS,
                  "the model stopped for an unknown reason: " + reply.stop_detail());
  }
}

std::optional<Step> CheckBudgets(const v1::Session& session, const Dialogue& dialogue) {
  const v1::Limits& limits = session.spec().limits();
  if (dialogue.fruitless_replies >= kMaxFruitlessReplies) {
    return Fail(
        v1::FAILURE_REASON_NO_PROGRESS,
        absl::StrCat(kMaxFruitlessReplies, " replies in a row were empty, cut off or invalid"));
  }
  // Work that was finished on the last step still gets its verification.
  const int spare_steps = dialogue.conversation.start.verifies() ? kMaxFruitlessReplies : 0;
  if (session.steps() >= limits.max_steps() + spare_steps) {
    return Fail(v1::FAILURE_REASON_STEP_LIMIT,
                absl::StrCat("it reached its limit of ", limits.max_steps(), " steps"));
  }
  const int64_t tokens = PromptTokens(session.usage()) + session.usage().output_tokens();
  if (limits.max_tokens() > 0 && tokens >= limits.max_tokens()) {
    return Fail(
        v1::FAILURE_REASON_TOKEN_LIMIT,
        absl::StrCat("it has used ", tokens, " tokens, and its limit is ", limits.max_tokens()));
  }
  if (session.usage().cost_micros() >= limits.max_cost_micros()) {
    return Fail(v1::FAILURE_REASON_COST_LIMIT,
                absl::StrFormat("it has spent $%.4f, and its limit is $%.4f",
                                static_cast<double>(session.usage().cost_micros()) / 1e6,
                                static_cast<double>(limits.max_cost_micros()) / 1e6));
  }
  return std::nullopt;
}

}  // namespace

Step Converse(const v1::Session& session, const Dialogue& dialogue, const ModelFacts& model) {
  const Conversation& conversation = dialogue.conversation;
  std::optional<Step> step;
  if (dialogue.failure) {
    step = AfterFailure(*dialogue.failure, dialogue, model);
  } else if (dialogue.reply) {
    step = AfterIdleReply(*dialogue.reply, conversation, model);
  }
  if (!step) step = CheckBudgets(session, dialogue);
  if (step) return *step;
  if (IsOverBudget(conversation, model.info)) {
    if (const auto prune = PlanPrune(conversation, model.info)) return Pruned(*prune);
  }
  v1::ModelSettings settings = session.spec().model();
  const int64_t doubled = int64_t{settings.max_output_tokens()}
                          << std::min(dialogue.cut_off_replies, 20);
  settings.set_max_output_tokens(
      static_cast<int>(std::min<int64_t>(doubled, model.info.max_output_tokens())));
  return steps::Decide{settings, dialogue.retry_time};
}

}  // namespace steadyhand::planner
