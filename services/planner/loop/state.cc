#include "services/planner/loop/state.h"

#include <algorithm>
#include <utility>

#include "services/lib/session/actions.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

bool MayHaveRun(const v1::ActionResult& result) {
  return result.outcome() != v1::OUTCOME_REFUSED && result.outcome() != v1::OUTCOME_SKIPPED;
}

Batch Propose(const v1::Event& event) {
  Batch batch{.proposed_sequence = event.sequence(), .proposal = event.batch_proposed()};
  for (const v1::Call& call : batch.proposal.calls()) {
    if (!call.error().empty()) break;
    batch.actions.insert(batch.actions.end(), call.actions().begin(), call.actions().end());
  }
  // With nothing to start, it is over.
  if (batch.actions.empty()) batch.finished.emplace();
  return batch;
}

bool SentInput(const Batch& batch, const v1::BatchFinished& finished) {
  for (int i = 0; i < finished.results_size() && i < std::ssize(batch.actions); ++i) {
    if (SendsInput(batch.actions[i]) && MayHaveRun(finished.results(i))) return true;
  }
  return false;
}

void Apply(Setbacks& setbacks, const v1::Event& event) {
  if (event.has_model_call_failed()) {
    setbacks.failure = event.model_call_failed();
    setbacks.failures_in_a_row += 1;
    setbacks.retry_time =
        FromProto(event.time()) + FromProto(event.model_call_failed().retry_delay());
  } else if (event.has_model_replied()) {
    setbacks.failure.reset();
    setbacks.failures_in_a_row = 0;
    setbacks.fruitless_replies += 1;
    if (event.model_replied().stop_reason() == v1::STOP_REASON_MAX_TOKENS) {
      setbacks.cut_off_replies += 1;
    }
  } else if (event.has_conversation_pruned()) {
    setbacks.failure.reset();
  } else if (std::ranges::any_of(event.batch_finished().results(), MayHaveRun)) {
    setbacks.fruitless_replies = 0;
  }
}

void Apply(Tenure& tenure, const v1::Event& event) {
  Apply(tenure.setbacks, event);
  if (tenure.conversation) planner::Apply(*tenure.conversation, event);
  if (event.has_conversation_started()) {
    tenure.conversation = Conversation{.start = event.conversation_started()};
  } else if (event.has_model_replied()) {
    tenure.reply = event.model_replied();
  } else if (event.has_message_added() || event.has_conversation_pruned()) {
    tenure.reply.reset();
    tenure.batch.reset();
  } else if (event.has_batch_proposed()) {
    tenure.batch = Propose(event);
  } else if (event.has_batch_started() && tenure.batch) {
    tenure.batch->started_sequence = event.sequence();
    tenure.previous_batch_hash = std::exchange(tenure.batch_hash, event.hash());
  } else if (event.has_batch_finished() && tenure.batch) {
    tenure.batch->finished = event.batch_finished();
  }
}

}  // namespace

void Apply(State& state, const v1::Event& event) {
  steadyhand::Apply(state.session, event);
  state.last_hash = event.hash();
  if (const Batch* batch = BatchInFlight(state); batch != nullptr && event.has_batch_finished()) {
    state.input_sent = state.input_sent || SentInput(*batch, event.batch_finished());
  }
  if (event.has_conversation_started()) state.conversations += 1;
  if (event.has_cancel_requested() && !state.cancel) state.cancel = event.cancel_requested();

  if (event.has_desktop_leased()) {
    state.tenure = Tenure{.desktop = event.desktop_leased()};
  } else if (state.tenure && event.has_desktop_lost()) {
    state.lost_executors.insert(state.tenure->desktop.executor());
    state.tenure.reset();
  } else if (state.tenure) {
    Apply(*state.tenure, event);
  }
}

const Batch* BatchInFlight(const State& state) {
  if (!state.tenure || !state.tenure->batch || !state.tenure->batch->InFlight()) return nullptr;
  return &*state.tenure->batch;
}

absl::Time DeadlineOf(const State& state) {
  const v1::Session& session = state.session;
  if (!session.has_start_time()) {
    return FromProto(session.create_time()) + FromProto(session.spec().queue().max_wait());
  }
  return FromProto(session.start_time()) + FromProto(session.spec().limits().max_duration());
}

}  // namespace steadyhand::planner
