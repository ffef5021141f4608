#include "services/planner/loop/next.h"

#include "services/planner/loop/act.h"
#include "services/planner/loop/controls.h"
#include "services/planner/loop/converse.h"
#include "services/planner/loop/direct.h"
#include "services/planner/loop/errands.h"
#include "services/planner/loop/judge.h"
#include "services/planner/loop/messages.h"
#include "services/planner/loop/predict.h"
#include "services/planner/loop/replay.h"
#include "services/planner/loop/shorten.h"
#include "services/planner/loop/turns.h"
#include "services/planner/loop/waits.h"

namespace steadyhand::planner {
namespace {

Step Brief(const State& state, const Tenure& tenure, const ModelFacts& model) {
  if (!tenure.dialogue && tenure.given_goal == 0)
    return steps::Record{Preamble(state, tenure, model)};
  if (!tenure.dialogue || tenure.dialogue->outdated || tenure.dialogue->summary)
    return HandOver(state, tenure, model);
  if (!tenure.fresh_look) return steps::Record{LookErrand(state.session.spec())};
  return steps::Record{Briefing(state, tenure, *tenure.fresh_look)};
}

Step AfterClaim(const State& state, const Tenure& tenure, const Claim& claim,
                const ModelFacts& model, absl::Time now) {
  const Progress& progress = state.progress;
  // Once a goal may have committed, nothing sends the model back to it.
  // Nor does a message set aside a check that the caller has answered.
  const bool unfinished =
      (!state.unread.empty() && claim.answers.empty()) || LacksResult(state, tenure);
  if (progress.Current() == nullptr || (unfinished && !progress.MayHaveCommitted())) {
    return Brief(state, tenure, model);
  }
  return Judge(state, claim, model, now);
}

// Whether the model must be told something before it is asked again.
bool HasNews(const State& state, const Tenure& tenure, const Dialogue& dialogue) {
  const Progress& progress = state.progress;
  return dialogue.outdated || dialogue.summary || dialogue.conversation.turns.empty() ||
         !state.unread.empty() || tenure.screen_unseen ||
         (progress.Current() != nullptr && tenure.given_goal <= progress.reached) ||
         dialogue.ReplyEndingIn(v1::STOP_REASON_END_TURN) != nullptr;
}

Step LetModelWork(const State& state, const Tenure& tenure, const ModelFacts& model,
                  absl::Time now) {
  // A tool's declaration can hold the size of the picture.
  if (tenure.resized) return steps::Record{Preamble(state, tenure, model)};
  if (tenure.batch) return Act(state, tenure, *tenure.batch, now);
  if (tenure.claim) return AfterClaim(state, tenure, *tenure.claim, model, now);
  if (const auto& mismatch = state.progress.attempt.mismatch) {
    std::optional<Step> step = AfterMismatch(state, tenure, *mismatch, now);
    return step ? *std::move(step) : Brief(state, tenure, model);
  }
  if (!tenure.dialogue) return Brief(state, tenure, model);

  const Dialogue& dialogue = *tenure.dialogue;
  if (const v1::ModelReplied* reply = dialogue.ReplyEndingIn(v1::STOP_REASON_TOOL_USE)) {
    return steps::Record{Proposal(state, tenure, *reply)};
  }
  if (std::optional<Step> step = CheckConduct(state, tenure.conduct, now)) return *std::move(step);
  // A paused turn must be the last of its request.
  const bool paused =
      dialogue.ReplyEndingIn(v1::STOP_REASON_PAUSED) != nullptr && !dialogue.outdated;
  if (!paused && HasNews(state, tenure, dialogue)) return Brief(state, tenure, model);
  return Converse(state, dialogue, model);
}

// For a session with a desktop, no batch under way, and time left.
Step Work(const State& state, const Tenure& tenure, const ModelFacts& model, absl::Time now) {
  if (tenure.claim && tenure.claim->only_asks) return Judge(state, *tenure.claim, model, now);
  const bool done = IsWorkDone(state);
  if (done && !state.progress.open) return steps::Finish{Succeeded(state.progress)};
  if (const auto& calls = state.turns.callers; !calls.empty() && calls.front().begun) {
    const PendingTurn& turn = calls.front();
    if (done || turn.request.predict().verify_only()) return steps::Record{AnswerTo(state, turn)};
  }
  if (done) {
    return StartWait(state, WaitFor(v1::WAIT_KIND_FOLLOW_UP, state.progress.closing_words), now);
  }
  if (!tenure.set_up) return steps::Record{SetUpErrand(state.session.spec())};
  if (state.replay.active()) return ReplayRoutine(state, tenure, model, now);
  return state.session.spec().mode() == v1::MODE_DIRECT ? Direct(state, tenure, model, now)
                                                        : LetModelWork(state, tenure, model, now);
}

// A call of `Act` whose work is over is not kept until a person hands the controls back.
bool OnlyAwaitsItsAnswer(const State& state) {
  const PendingTurn& turn = state.turns.callers.front();
  return !state.session.controller().empty() && turn.request.has_act() && turn.begun &&
         state.tenure && !state.tenure->batch && !state.tenure->claim &&
         !state.progress.attempt.mismatch && !IsWorkDone(state);
}

// What a caller or a person gets whatever the session's own work needs. Nothing if that may go on.
std::optional<Step> Attend(const State& state, absl::Time now) {
  const Turns& turns = state.turns;
  if (!turns.people.empty()) return ServePerson(state, turns.people.front());
  if (!turns.callers.empty() && (state.held || OnlyAwaitsItsAnswer(state))) {
    return steps::Record{AnswerTo(state, turns.callers.front())};
  }
  const bool waits = !state.session.waits().empty();
  if (!state.session.controller().empty() && (waits || !state.held)) return AwaitPerson(state, now);
  if (!waits) return std::nullopt;
  return IsApprovalVoid(state) ? WithdrawApproval(state) : KeepWaiting(state, now);
}

}  // namespace

Step Next(const State& state, const ModelFacts& model, absl::Time now) {
  if (const auto& rejected = state.turns.rejected; !rejected.empty()) {
    return steps::Record{Rejection(rejected.front().request_id(), rejected.front().rejection())};
  }
  if (state.cancel) {
    return steps::Finish{state.held && state.ending ? *state.ending : Cancelled(*state.cancel)};
  }
  const Batch* running = BatchInFlight(state);
  const bool busy = running != nullptr || (state.tenure && state.tenure->errand);
  if (std::optional<Step> step = busy ? std::nullopt : Attend(state, now)) return *std::move(step);
  const bool late = now >= DeadlineOf(state);
  if (!state.tenure && state.ending) return steps::Finish{*state.ending};
  if (!state.tenure) return late ? Step(steps::Finish{TimedOut(state, now)}) : steps::Lease{};

  const Tenure& tenure = *state.tenure;
  const bool predicts = state.session.spec().mode() == v1::MODE_PREDICT;
  if (predicts && state.turns.callers.empty()) return AwaitCall(state, now);
  if (predicts && state.turns.callers.front().request.has_act()) {
    return late ? AwaitCall(state, now) : steps::Inspect{};
  }
  if (busy && late) {
    return steps::Finish{state.held && state.ending ? *state.ending : TimedOut(state, now)};
  }
  if (running != nullptr && predicts) {
    if (!running->handed_out && NeedsInspection(RunningActions(*running).front()))
      return steps::Inspect{};
    return PerformByCaller(state, *running, state.turns.callers.front());
  }
  if (running != nullptr) return steps::Execute{};
  if (tenure.errand) return StartErrand(*tenure.errand);
  if (state.ending) return Conclude(state, *state.ending, now);
  if (late) {
    const bool done = state.progress.reached > 0 && IsWorkDone(state);
    return Conclude(state, done ? Succeeded(state.progress) : TimedOut(state, now), now);
  }
  const Step step = Work(state, tenure, model, now);
  const auto* finish = std::get_if<steps::Finish>(&step);
  return finish == nullptr ? step : Conclude(state, finish->ending, now);
}

}  // namespace steadyhand::planner
