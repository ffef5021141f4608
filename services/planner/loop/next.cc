#include "services/planner/loop/next.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/messages.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxFailuresInARow = 10;
constexpr int kMaxFruitlessReplies = 5;

steps::Finish Fail(v1::FailureReason reason, absl::string_view message) {
  return {Failed(reason, message)};
}

steps::Finish Cancelled(const v1::CancelRequested& cancel) {
  steps::Finish finish;
  finish.ending.set_state(v1::SESSION_STATE_CANCELLED);
  finish.ending.mutable_result()->set_message(cancel.reason());
  return finish;
}

steps::Finish ClaimedDone(const v1::ModelReplied& reply) {
  steps::Finish finish;
  finish.ending.set_state(v1::SESSION_STATE_SUCCEEDED);
  finish.ending.mutable_result()->set_message(reply.text());
  finish.ending.mutable_result()->set_verification(v1::VERIFICATION_UNVERIFIED);
  return finish;
}

steps::Finish TimedOut(const v1::Session& session) {
  if (!session.has_start_time()) {
    return Fail(v1::FAILURE_REASON_QUEUE_TIMEOUT,
                "it got no desktop within " +
                    absl::FormatDuration(FromProto(session.spec().queue().max_wait())));
  }
  return Fail(v1::FAILURE_REASON_DEADLINE_EXCEEDED,
              "it ran for its limit of " +
                  absl::FormatDuration(FromProto(session.spec().limits().max_duration())));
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
std::optional<Step> AfterFailure(const v1::ModelCallFailed& failure, const Setbacks& setbacks,
                                 const Conversation& conversation, const ModelFacts& model) {
  const bool transient = failure.fault() == v1::MODEL_FAULT_TRANSIENT;
  if (setbacks.failures_in_a_row >= kMaxFailuresInARow) {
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

std::optional<Step> CheckBudgets(const v1::Session& session, const Setbacks& setbacks) {
  const v1::Limits& limits = session.spec().limits();
  if (setbacks.fruitless_replies >= kMaxFruitlessReplies) {
    return Fail(
        v1::FAILURE_REASON_NO_PROGRESS,
        absl::StrCat(kMaxFruitlessReplies, " replies in a row were empty, cut off or invalid"));
  }
  if (session.steps() >= limits.max_steps()) {
    return Fail(v1::FAILURE_REASON_STEP_LIMIT,
                absl::StrCat("it reached its limit of ", limits.max_steps(), " steps"));
  }
  if (session.usage().cost_micros() >= limits.max_cost_micros()) {
    return Fail(v1::FAILURE_REASON_COST_LIMIT,
                absl::StrFormat("it has spent $%.4f, and its limit is $%.4f",
                                static_cast<double>(session.usage().cost_micros()) / 1e6,
                                static_cast<double>(limits.max_cost_micros()) / 1e6));
  }
  return std::nullopt;
}

// It is the model's turn.
Step Converse(const v1::Session& session, const Tenure& tenure, const Conversation& conversation,
              const ModelFacts& model) {
  const Setbacks& setbacks = tenure.setbacks;
  std::optional<Step> step;
  if (setbacks.failure) {
    step = AfterFailure(*setbacks.failure, setbacks, conversation, model);
  } else if (tenure.reply) {
    step = AfterIdleReply(*tenure.reply, conversation, model);
  }
  if (!step) step = CheckBudgets(session, setbacks);
  if (step) return *step;
  if (IsOverBudget(conversation, model.info)) {
    if (const auto prune = PlanPrune(conversation, model.info)) return Pruned(*prune);
  }
  v1::ModelSettings settings = session.spec().model();
  const int64_t doubled = int64_t{settings.max_output_tokens()}
                          << std::min(setbacks.cut_off_replies, 20);
  settings.set_max_output_tokens(
      static_cast<int>(std::min<int64_t>(doubled, model.info.max_output_tokens())));
  return steps::Decide{settings, setbacks.retry_time};
}

Step AdvanceBatch(const State& state, const Tenure& tenure, const Batch& batch,
                  const ModelFacts& model) {
  if (batch.InFlight()) return steps::Execute{};
  if (!batch.finished) {
    steps::Start start;
    start.event.mutable_batch_started()->set_proposed_sequence(batch.proposed_sequence);
    start.event.mutable_batch_started()->set_action_count(static_cast<int>(batch.actions.size()));
    return start;
  }
  const v1::SessionSpec& spec = state.session.spec();
  if (tenure.conversation && tenure.reply) {
    return steps::Record{Results(spec, tenure.desktop, tenure.conversation->start, *tenure.reply,
                                 batch.proposal, *batch.finished)};
  }
  // The model had no part in this batch, so it is the one that sets the desktop up.
  for (const v1::ActionResult& result : batch.finished->results()) {
    if (result.outcome() != v1::OUTCOME_DONE) {
      return Fail(v1::FAILURE_REASON_SETUP_FAILED, result.message());
    }
  }
  if (!tenure.conversation) {
    return steps::Record{Preamble(spec, tenure.desktop, model.info.computer_tool(), model.dialect,
                                  state.conversations + 1)};
  }
  return steps::Record{
      Opening(spec, tenure.conversation->start, batch.finished->results().rbegin()->frame())};
}

}  // namespace

v1::SessionEnded Failed(v1::FailureReason reason, absl::string_view message) {
  v1::SessionEnded ending;
  ending.set_state(v1::SESSION_STATE_FAILED);
  ending.mutable_result()->set_failure_reason(reason);
  ending.mutable_result()->set_message(ToValidUtf8(message));
  return ending;
}

Step Next(const State& state, const ModelFacts& model, absl::Time now) {
  if (state.cancel) return Cancelled(*state.cancel);
  const v1::ModelReplied* reply = nullptr;
  if (state.tenure && state.tenure->reply && state.tenure->reply->has_content()) {
    reply = &*state.tenure->reply;
  }
  if (reply != nullptr && reply->stop_reason() == v1::STOP_REASON_END_TURN) {
    return ClaimedDone(*reply);
  }
  if (now >= DeadlineOf(state)) return TimedOut(state.session);
  if (!state.tenure) return steps::Lease{};

  const Tenure& tenure = *state.tenure;
  const v1::SessionSpec& spec = state.session.spec();
  if (tenure.batch) return AdvanceBatch(state, tenure, *tenure.batch, model);
  if (!tenure.conversation) return steps::Record{SetUp(spec)};
  if (reply != nullptr && reply->stop_reason() == v1::STOP_REASON_TOOL_USE) {
    return steps::Record{Proposal(spec, tenure.desktop, tenure.conversation->start, *reply)};
  }
  return Converse(state.session, tenure, *tenure.conversation, model);
}

}  // namespace steadyhand::planner
