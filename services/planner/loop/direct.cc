#include "services/planner/loop/direct.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/session/actions.h"
#include "services/planner/loop/act.h"
#include "services/planner/loop/ending.h"
#include "services/planner/loop/judge.h"
#include "services/planner/loop/turns.h"

namespace steadyhand::planner {
namespace {

// More than an executor keeps.
constexpr size_t kMostFramesNoted = 256;

void NoteFrames(Tenure& tenure, const v1::BatchFinished& finished) {
  if (!tenure.seen_since_person) return;
  std::deque<std::string>& seen = *tenure.seen_since_person;
  for (const v1::ActionResult& result : finished.results()) {
    if (result.has_frame()) seen.push_back(result.frame().image().sha256());
    if (seen.size() > kMostFramesNoted) seen.pop_front();
  }
}

bool PredatesPerson(const Tenure& tenure, const std::string& digest) {
  const auto& seen = tenure.seen_since_person;
  return seen && !digest.empty() && std::ranges::count(*seen, digest) == 0;
}

// A call for each action, so that each is approved by itself.
steps::Record Propose(const State& state, const Tenure& tenure, const PendingTurn& turn) {
  steps::Record record;
  record.event.set_actor(turn.actor);
  v1::BatchProposed& proposal = *record.event.mutable_batch_proposed();
  for (const v1::Action& action : turn.request.act().actions()) {
    v1::Call& call = *proposal.add_calls();
    call.set_call_id(turn.request.request_id());
    *call.add_actions() = action;
  }
  MarkApprovals(state, tenure, record.event);
  return record;
}

void CloseBatch(State& state, Tenure& tenure, const Batch& batch, PendingTurn& turn) {
  const auto is_done = [](const v1::ActionResult& result) {
    return result.outcome() == v1::OUTCOME_DONE;
  };
  if (!std::ranges::all_of(turn.acted.results(), is_done)) return;
  if (batch.results.size() < batch.actions.size()) {
    const auto response = batch.responses.find(static_cast<int>(batch.results.size()));
    const bool denied =
        response != batch.responses.end() && response->second.decision() == v1::DECISION_NO;
    v1::ActionResult& stopped = *turn.acted.add_results();
    stopped = MakeResult(v1::OUTCOME_REFUSED,
                         denied ? "Not executed: approval was refused. " + response->second.text()
                                : "Not executed: a person has used the desktop. Look at it first.");
    if (!denied) stopped.set_refusal(v1::REFUSAL_STALE_SCREEN);
    return;
  }
  const v1::Goal* open = state.progress.Current();
  if (!turn.request.act().has_done() || open == nullptr || turn.overtaken) return;
  const v1::Done& done = turn.request.act().done();
  state.progress.closing_words = done.summary();
  tenure.claim.emplace().goal.emplace(*open).mutable_checks()->MergeFrom(done.checks());
}

}  // namespace

Step Direct(const State& state, const Tenure& tenure, const ModelFacts& model, absl::Time now) {
  if (tenure.batch) return Act(state, tenure, *tenure.batch, now);
  if (tenure.claim) return Judge(state, *tenure.claim, model, now);
  if (const auto& mismatch = state.progress.attempt.mismatch) {
    if (std::optional<Step> step = AfterMismatch(state, tenure, *mismatch, now))
      return *std::move(step);
  }
  if (state.turns.callers.empty()) return AwaitCall(state, now);
  const PendingTurn& turn = state.turns.callers.front();
  if (turn.begun) return steps::Record{AnswerTo(state, turn)};
  if (const int most = state.session.spec().limits().max_steps(); state.session.steps() > most) {
    return steps::Finish{Failed(v1::FAILURE_REASON_STEP_LIMIT,
                                absl::StrCat("it reached its limit of ", most, " steps"))};
  }
  if (std::ranges::any_of(turn.request.act().actions(), SendsInput)) {
    if (std::optional<Step> step = CheckConduct(state, tenure.conduct, now))
      return *std::move(step);
  }
  return Propose(state, tenure, turn);
}

void ApplyToDirect(State& state, Tenure& tenure, const v1::Event& event) {
  NoteFrames(tenure, event.batch_finished());
  if (!tenure.batch || state.turns.callers.empty()) return;
  PendingTurn& turn = state.turns.callers.front();
  if (event.has_batch_proposed() && event.sequence() == tenure.batch->proposed_sequence) {
    turn.begun = true;
    tenure.page_basis = tenure.basis = turn.request.act().frame_sha256();
    tenure.batch->overtaken = turn.overtaken || PredatesPerson(tenure, tenure.basis);
  }
  if (!turn.begun || tenure.batch->running || PlaceOf(*tenure.batch)) return;
  CloseBatch(state, tenure, *tenure.batch, turn);
  tenure.batch.reset();
}

}  // namespace steadyhand::planner
