#include "services/planner/loop/converse.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/planner/loop/ending.h"
#include "services/planner/loop/messages.h"
#include "services/planner/loop/shorten.h"
#include "services/planner/models/dialect_traits.h"
#include "services/planner/models/model_settings.h"
#include "services/planner/models/model_table.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxFailuresInARow = 10;
constexpr int kFailuresBeforeFallback = 3;
constexpr int kMaxFruitlessReplies = 5;

steps::Finish Fail(v1::FailureReason reason, absl::string_view message) {
  return {Failed(reason, message)};
}

steps::Record FallBack(const State& state, const ModelFacts& model, const wire::ModelInfo& fallback,
                       const std::string& cause) {
  steps::Record record;
  v1::ModelChanged& change = *record.event.mutable_model_changed();
  change.set_model(fallback.id());
  change.set_cause(cause);
  const bool compacted = state.tenure && state.tenure->dialogue &&
                         state.tenure->dialogue->conversation.start.handover().has_compaction();
  change.set_keeps_conversation(TraitsOf(DialectName(fallback.api())).hands_conversations_on &&
                                fallback.computer_tool() == model.info.computer_tool() &&
                                (!state.session.spec().has_browser() ||
                                 HasBrowserToolset(fallback) == HasBrowserToolset(model.info)) &&
                                fallback.coordinates() == model.info.coordinates() &&
                                (!compacted || fallback.compacts()));
  return record;
}

// For a reply, before the model's own limit.
int RoomAfter(int cut_off_replies, const State& state) {
  const int64_t first = state.session.spec().model().max_output_tokens();
  return static_cast<int>(std::min<int64_t>(first << std::min(cut_off_replies, 20), INT32_MAX));
}

// Nothing if the call is simply to be tried again.
std::optional<Step> AfterFailure(const v1::ModelCallFailed& failure, const State& state,
                                 const Dialogue& dialogue, const ModelFacts& model) {
  const Conversation& conversation = dialogue.conversation;
  const bool transient = failure.fault() == v1::MODEL_FAULT_TRANSIENT;
  // A rate limit is waited out, unless it lasts.
  const int patience = failure.http_status() == 429 ? kMaxFailuresInARow : kFailuresBeforeFallback;
  if (transient && model.fallback && dialogue.failures_in_a_row >= patience) {
    return FallBack(state, model, *model.fallback, failure.message());
  }
  if (dialogue.failures_in_a_row >= kMaxFailuresInARow) {
    return Fail(
        transient ? v1::FAILURE_REASON_MODEL_UNAVAILABLE : v1::FAILURE_REASON_MODEL_REJECTED,
        absl::StrCat(kMaxFailuresInARow, " calls in a row failed. The last time, ",
                     failure.message()));
  }
  if (transient) return std::nullopt;
  if (failure.fault() == v1::MODEL_FAULT_TOO_LARGE) {
    return MakeRoom(state, dialogue, model, failure.message());
  }
  if (failure.fault() == v1::MODEL_FAULT_STALE_REASONING &&
      conversation.reasoning_dropped_before < conversation.turns.back().sequence) {
    steps::Record record;
    v1::ConversationPruned& prune = *record.event.mutable_conversation_pruned();
    prune.set_conversation(conversation.start.conversation());
    prune.set_drop_reasoning(true);
    return record;
  }
  return Fail(v1::FAILURE_REASON_MODEL_REJECTED, failure.message());
}

// For a reply that neither asked for actions nor finished. Nothing if the model is simply to be
// asked again.
std::optional<Step> AfterIdleReply(const v1::ModelReplied& reply, const State& state,
                                   const Dialogue& dialogue, const ModelFacts& model) {
  switch (reply.stop_reason()) {
    case v1::STOP_REASON_TOOL_USE:
    case v1::STOP_REASON_END_TURN:
      return steps::Record{Nudge(dialogue.conversation)};
    case v1::STOP_REASON_MAX_TOKENS:
      // With no more room to give, the same request might get the same reply.
      if (RoomAfter(dialogue.cut_off_replies - 1, state) < model.info.max_output_tokens()) {
        return std::nullopt;
      }
      return steps::Record{Nudge(dialogue.conversation)};
    case v1::STOP_REASON_PAUSED:
    case v1::STOP_REASON_INCOMPLETE:
      return std::nullopt;
    case v1::STOP_REASON_CONTEXT_FULL:
      return MakeRoom(state, dialogue, model, "the model's context window is full");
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

Step Converse(const State& state, const Dialogue& dialogue, const ModelFacts& model) {
  std::optional<Step> step;
  if (dialogue.failure) {
    step = AfterFailure(*dialogue.failure, state, dialogue, model);
  } else if (dialogue.reply) {
    step = AfterIdleReply(*dialogue.reply, state, dialogue, model);
  }
  if (!step) step = CheckBudgets(state.session, dialogue);
  if (step) return *step;
  const Progress& progress = state.progress;
  v1::ModelSettings settings = SettingsFor(
      state.session.spec(), progress.Current() != nullptr ? *progress.Current() : v1::Goal(),
      progress.attempt.failed_verifications > 0);
  settings.set_max_output_tokens(RoomAfter(dialogue.cut_off_replies, state));
  const steps::Decide ask{FitTo(model.info, std::move(settings)), dialogue.retry_time};
  return ShortenIfDue(state, dialogue, model, ask).value_or(ask);
}

}  // namespace steadyhand::planner
