#include "services/planner/loop/state.h"

#include <algorithm>

#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/loop/batch_events.h"
#include "services/planner/loop/controls.h"
#include "services/planner/loop/dialogue_events.h"
#include "services/planner/loop/direct.h"
#include "services/planner/loop/predict.h"
#include "services/planner/loop/replay.h"
#include "services/planner/loop/turns.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

// Storing the outputs of finished work is worth passing the deadline for.
constexpr absl::Duration kCollectingGrace = absl::Minutes(1);
constexpr size_t kMostMessagesKept = 256;

// A new desktop makes it good, where it came of losing the old one.
bool IsAnErrandsFailure(const v1::SessionEnded& ending) {
  const v1::FailureReason reason = ending.result().failure_reason();
  return reason == v1::FAILURE_REASON_SETUP_FAILED || reason == v1::FAILURE_REASON_DESKTOP_LOST;
}

void Create(State& state, const v1::SessionCreated& created) {
  state.model = created.spec().model().id();
  state.policies.assign(created.operator_policies().begin(), created.operator_policies().end());
  if (created.spec().has_policy()) state.policies.push_back(created.spec().policy());
  state.progress.goals.assign(created.spec().goals().begin(), created.spec().goals().end());
  state.progress.open = created.spec().waits().keep_open() || created.spec().goals().empty();
  state.replay.steps.assign(created.routine_steps().begin(), created.routine_steps().end());
}

void NoteNewState(State& state, v1::SessionState before, absl::Time time) {
  if (before == v1::SESSION_STATE_WAITING) state.waited += time - state.wait_start;
  state.wait_start = time;
  state.turns.last_active = time;
}

}  // namespace

void Apply(State& state, const v1::Event& event) {
  // First, while the summary still holds the wait and the controller.
  ApplyToTurns(state, event);
  if (event.has_wait_ended()) EndWait(state, event);
  if (event.has_controls_changed()) ChangeControls(state, event);
  const v1::SessionState before = state.session.state();
  steadyhand::Apply(state.session, event);
  if (state.session.state() != before) NoteNewState(state, before, FromProto(event.time()));
  state.last_hash = event.hash();
  if (event.has_session_created()) Create(state, event.session_created());
  if (event.has_conversation_started()) state.conversations += 1;
  if (event.has_wait_started()) BeginWait(state, event);
  if (event.has_message_received()) Hear(state, event.message_received().text());
  if (event.has_cancel_requested() && !state.cancel) state.cancel = event.cancel_requested();
  if (event.has_desktop_leased()) state.tenure = Tenure{.desktop = event.desktop_leased()};
  if (!state.tenure) return;

  Tenure& tenure = *state.tenure;
  if (event.has_desktop_lost()) {
    state.lost_executors.insert(tenure.desktop.executor());
    state.tenure.reset();
    if (state.ending && IsAnErrandsFailure(*state.ending)) state.ending.reset();
  } else if (event.has_model_changed()) {
    ChangeModel(state, tenure, event.model_changed());
  } else if (event.has_goal_judged()) {
    const v1::GoalJudged& judged = event.goal_judged();
    if (judged.goal() != 0) state.progress.NoteJudgement(judged);
    if (judged.goal() != 0 && judged.reached()) {
      std::erase_if(state.messages, [&](const std::string& text) {
        return std::ranges::count(state.unread, text) == 0;
      });
    }
    if (judged.goal() != 0 && tenure.batch) tenure.batch->overtaken = true;
    tenure.claim.reset();
    if (tenure.dialogue) tenure.dialogue->fruitless_replies = 0;
  } else {
    ApplyToBatches(state, tenure, event);
    ApplyToDialogues(state, tenure, event);
  }
  if (state.replay.active()) ApplyToReplay(state, tenure, event);
  if (state.session.spec().mode() == v1::MODE_DIRECT) ApplyToDirect(state, tenure, event);
  if (state.session.spec().mode() == v1::MODE_PREDICT) BeginPrediction(state, tenure);
}

void Hear(State& state, const std::string& message) {
  state.unread.push_back(message);
  state.messages.push_back(message);
  if (state.messages.size() > kMostMessagesKept) state.messages.pop_front();
}

const Batch* BatchInFlight(const State& state) {
  if (!state.tenure) return nullptr;
  const std::optional<Batch>& batch =
      state.tenure->errand ? state.tenure->errand : state.tenure->batch;
  return batch && batch->running ? &*batch : nullptr;
}

const Dialogue* ActiveDialogue(const State& state) {
  if (!state.tenure) return nullptr;
  const std::optional<Claim>& claim = state.tenure->claim;
  const std::optional<Dialogue>& dialogue = claim ? claim->verifier : state.tenure->dialogue;
  return dialogue ? &*dialogue : nullptr;
}

bool IsWorkDone(const State& state) {
  return state.progress.Current() == nullptr &&
         (state.session.spec().result_schema().empty() || !state.progress.value.empty());
}

absl::Time EndOfLife(const v1::Session& session) {
  const v1::Limits& limits = session.spec().limits();
  if (!limits.has_max_lifetime()) return absl::InfiniteFuture();
  return FromProto(session.start_time()) + FromProto(limits.max_lifetime());
}

absl::Time DeadlineOf(const State& state) {
  const v1::Session& session = state.session;
  if (!session.has_start_time()) {
    return FromProto(session.create_time()) + FromProto(session.spec().queue().max_wait());
  }
  if (session.state() == v1::SESSION_STATE_WAITING) return EndOfLife(session);
  const bool collecting = state.tenure && state.tenure->errand &&
                          state.tenure->errand->proposal.errand() == v1::ERRAND_COLLECT;
  const absl::Time worked_out = FromProto(session.start_time()) + state.waited +
                                FromProto(session.spec().limits().max_duration());
  return std::min(worked_out, EndOfLife(session)) +
         (collecting ? kCollectingGrace : absl::ZeroDuration());
}

}  // namespace steadyhand::planner
