#include "services/planner/loop/predict.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/session/actions.h"
#include "services/planner/loop/turns.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostPredictedGoals = 1000;

bool IsForTheCaller(const v1::Action& action) { return !action.has_screenshot(); }

bool Differs(const v1::Size& a, const v1::Size& b) {
  return a.width() != b.width() || a.height() != b.height();
}

bool IsNewInstruction(const State& state, const std::string& words) {
  const v1::Goal* open = state.progress.Current();
  return !words.empty() && words != state.turns.last_instruction &&
         (open == nullptr || words != open->task());
}

void AskOnly(const State& state, Tenure& tenure, const std::string& words) {
  Claim& claim = tenure.claim.emplace();
  claim.only_asks = true;
  const v1::Goal* open = state.progress.Current();
  if (open != nullptr && (words.empty() || words == open->task())) return;
  claim.goal.emplace().set_task(words.empty() ? state.progress.goals.back().task() : words);
}

void Instruct(State& state, const std::string& words) {
  if (IsNewInstruction(state, words)) {
    if (state.progress.Current() == nullptr) {
      state.progress.goals.emplace_back().set_task(words);
    } else {
      Hear(state, words);
    }
  }
  if (!words.empty()) state.turns.last_instruction = words;
}

}  // namespace

std::string ObjectionToPrediction(const State& state, const v1::PredictRequest& request) {
  // Its screenshot would be taken for the result of actions that the caller has not yet seen.
  if (!state.turns.callers.empty()) return "the call before has not been answered";
  if (request.instruction().empty() && state.progress.goals.empty()) {
    return "the session has no goal, so an instruction is needed";
  }
  // It could be a careless retry as well as a wish, and neither answer would suit both.
  if (!request.verify_only() && IsWorkDone(state) && !request.instruction().empty() &&
      request.instruction() == state.turns.last_instruction) {
    return "that goal has just been reached. To have it done again, word the instruction "
           "differently";
  }
  if (state.progress.goals.size() >= kMostPredictedGoals && !request.verify_only() &&
      IsNewInstruction(state, request.instruction())) {
    return absl::StrCat("the session has had its ", kMostPredictedGoals, " goals");
  }
  if (!request.has_failure()) return "";
  const Batch* batch = BatchInFlight(state);
  const int64_t count =
      batch == nullptr ? 0 : std::ranges::count_if(RunningActions(*batch), IsForTheCaller);
  if (request.failure().index() < count) return "";
  return absl::StrCat("failure.index is ", request.failure().index(), ", but the last answer had ",
                      count, " actions");
}

void BeginPrediction(State& state, Tenure& tenure) {
  if (state.turns.callers.empty() || state.turns.callers.front().begun) return;
  PendingTurn& turn = state.turns.callers.front();
  turn.begun = true;
  if (turn.request.has_screen()) state.turns.native_screen = turn.request.native_screen();
  if (turn.request.has_act()) return;
  const v1::Frame& screen = turn.request.screen();
  if (tenure.batch && Differs(screen.native_size(), tenure.desktop.screen_size())) {
    tenure.batch->overtaken = true;
  }
  tenure.resized |= tenure.dialogue && Differs(screen.size(), tenure.desktop.image_size());
  *tenure.desktop.mutable_screen_size() = screen.native_size();
  *tenure.desktop.mutable_image_size() = screen.size();
  tenure.set_up = true;
  tenure.fresh_look = screen;
  tenure.screen_unseen = true;

  const v1::PredictRequest& request = turn.request.predict();
  if (request.verify_only()) {
    AskOnly(state, tenure, request.instruction());
  } else {
    Instruct(state, request.instruction());
  }
  if (request.last_goal() && !state.progress.goals.empty()) state.progress.open = false;
}

bool NeedsInspection(const v1::Action& action) {
  return action.has_observe() || action.has_preview() || HasNamedTarget(action);
}

steps::Record AfterInspection(const State& state, const Batch& batch, const PendingTurn& turn,
                              const v1::ActionResult& result) {
  const std::vector<v1::Action> actions = RunningActions(batch);
  steps::Record record;
  if (SendsInput(actions.front()) && result.outcome() == v1::OUTCOME_DONE) {
    record = PerformByCaller(state, batch, turn);
    *record.event.mutable_turn_answered()->mutable_predict()->mutable_actions(0) =
        result.resolved(0);
    return record;
  }
  v1::BatchFinished& finished = *record.event.mutable_batch_finished();
  finished.set_started_sequence(batch.started_sequence);
  *finished.add_results() = result;
  while (finished.results_size() < std::ssize(actions)) {
    finished.add_results()->set_outcome(v1::OUTCOME_SKIPPED);
  }
  return record;
}

steps::Record PerformByCaller(const State& state, const Batch& batch, const PendingTurn& turn) {
  const std::vector<v1::Action> actions = RunningActions(batch);
  if (!batch.handed_out && std::ranges::any_of(actions, IsForTheCaller)) {
    steps::Record record{AnswerTo(state, turn)};
    v1::PredictResponse& response = *record.event.mutable_turn_answered()->mutable_predict();
    response.set_status(v1::PREDICT_STATUS_CONTINUE);
    for (const v1::Action& action : actions) {
      if (IsForTheCaller(action)) *response.add_actions() = action;
    }
    return record;
  }
  const v1::PredictRequest& request = turn.request.predict();
  const int failed = batch.handed_out && request.has_failure() ? request.failure().index() : -1;
  steps::Record record;
  if (batch.handed_out) record.event.set_actor(turn.actor);
  v1::BatchFinished& finished = *record.event.mutable_batch_finished();
  finished.set_started_sequence(batch.started_sequence);
  int index = 0;
  for (const v1::Action& action : actions) {
    v1::ActionResult& result = *finished.add_results();
    if (failed >= 0 && index > failed) {
      result.set_outcome(v1::OUTCOME_SKIPPED);
      continue;
    }
    const bool fails = IsForTheCaller(action) && index++ == failed;
    result = fails ? MakeResult(v1::OUTCOME_FAILED, "It failed. " + request.failure().message())
                   : MakeResult(v1::OUTCOME_DONE, "");
    *result.mutable_frame() = turn.request.screen();
  }
  return record;
}

}  // namespace steadyhand::planner
