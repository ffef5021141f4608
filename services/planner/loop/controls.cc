#include "services/planner/loop/controls.h"

#include <algorithm>

#include "services/lib/base/text.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/turns.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

constexpr const char* kPersonActed =
    "A person has taken the controls and used the desktop. Look at what is done now, and repeat "
    "none of it.";

// What was chosen or checked on the screen from before no longer stands.
void NotePersonsInput(State& state, Tenure& tenure) {
  Attempt& attempt = state.progress.attempt;
  attempt.input_sent = true;
  state.progress.person_acted = true;
  if (attempt.ruling == v1::DECISION_NO) attempt.ruling = v1::DECISION_UNSPECIFIED;
  if (std::ranges::count(state.unread, kPersonActed) == 0) state.unread.emplace_back(kPersonActed);
  tenure.overtaken = true;
  tenure.screen_unseen = true;
  tenure.context.pointer.reset();
  tenure.context.pointer_at_named_target = false;
  tenure.conduct.repeats = 0;
  tenure.seen_since_person.emplace();
  if (!state.held) tenure.collected.clear();
  if (tenure.batch) tenure.batch->overtaken = true;
  for (PendingTurn& turn : state.turns.callers) {
    turn.overtaken = true;
    turn.interrupted = true;
  }
  if (!tenure.claim) return;
  tenure.claim->evidence.clear();
  tenure.claim->answers.clear();
  tenure.claim->verifier.reset();
  // Nothing would find out that a caller's word no longer holds.
  const std::optional<v1::Goal>& goal = tenure.claim->goal;
  if (goal && goal->checks().empty()) tenure.claim.reset();
}

}  // namespace

v1::Event RuleOnControls(const State& state, const v1::ControlsChanged& request) {
  const std::string& holder = state.session.controller();
  if (!request.controller().empty()) {
    if (!state.tenure) return Rejection(request.request_id(), "the session has no desktop yet");
    if (!holder.empty() && holder != request.controller()) {
      return Rejection(request.request_id(), Quote(holder) + " has the controls");
    }
  }
  v1::Event event;
  *event.mutable_controls_changed() = request;
  return event;
}

Step ServePerson(const State& state, const PendingTurn& turn) {
  if (turn.begun) return steps::Record{AnswerTo(state, turn)};
  const std::string& id = turn.request.request_id();
  if (!state.tenure) return steps::Record{Rejection(id, "the session has lost its desktop")};
  if (turn.actor != state.session.controller()) {
    return steps::Record{Rejection(id, "you no longer have the controls")};
  }
  if (state.progress.Current() == nullptr && !state.held) {
    return steps::Record{
        Rejection(id, "every goal is reached, and input could undo what was verified")};
  }
  steps::Record record;
  record.event.set_actor(turn.actor);
  record.event.mutable_batch_proposed()->set_errand(v1::ERRAND_PERSON);
  v1::Call& call = *record.event.mutable_batch_proposed()->add_calls();
  call.set_call_id(id);
  *call.mutable_actions() = turn.request.input().actions();
  return record;
}

Step AwaitPerson(const State& state, absl::Time now) {
  absl::Time until =
      std::min(state.turns.last_active + FromProto(state.session.spec().waits().timeout()),
               EndOfLife(state.session));
  if (now >= until) {
    steps::Record record;
    record.event.mutable_controls_changed();
    return record;
  }
  if (state.session.waits().empty()) return steps::Await{until, /*needs_desktop=*/true};
  Step step = KeepWaiting(state, now);
  if (auto* await = std::get_if<steps::Await>(&step)) await->until = std::min(await->until, until);
  return step;
}

void ChangeControls(State& state, const v1::Event& event) {
  const v1::ControlsChanged& change = event.controls_changed();
  const std::string& holder = state.session.controller();
  if (!state.tenure || (holder.empty() && change.controller().empty())) return;
  state.turns.last_active = FromProto(event.time());
  state.tenure->fresh_look.reset();
  if (!change.note().empty()) state.unread.push_back("The person says: " + change.note());
  const bool timed_out = change.request_id().empty();
  if (timed_out && !state.ending && state.progress.Current() != nullptr &&
      state.session.spec().waits().on_timeout() != v1::ON_TIMEOUT_NO) {
    state.ending =
        Failed(v1::FAILURE_REASON_WAIT_TIMEOUT, Quote(holder) + " did not hand the controls back");
  }
}

void FinishPersonsInput(State& state, Tenure& tenure, const Batch& batch) {
  if (state.turns.people.empty()) return;
  PendingTurn& turn = state.turns.people.front();
  turn.begun = true;
  for (size_t i = 0; i < batch.results.size(); ++i) {
    *turn.acted.add_results() = batch.results[i];
    if (MayHaveRun(batch.results[i])) NotePersonsInput(state, tenure);
  }
}

}  // namespace steadyhand::planner
