// The runner's dealings with a caller's own screenshot.

#include "services/lib/base/status.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"
#include "services/planner/dispatch/runner.h"
#include "services/planner/loop/predict.h"
#include "services/planner/loop/turns.h"

namespace steadyhand::planner {
namespace {

Inspector::Setting SettingOf(const State& state, const LaidGrid& grid, const v1::Frame& shown) {
  return {state.turns.native_screen,
          shown,
          grid.size,
          grid.scene,
          state.policies,
          state.tenure ? state.tenure->context : policy::Context()};
}

}  // namespace

absl::StatusOr<v1::ActionResult> Runner::Inspect(const v1::Action& action,
                                                 const Inspector::Setting& setting,
                                                 const std::stop_token& stop) {
  const absl::Time start = SteadyNow();
  ASSIGN_OR_RETURN(Inspector::Inspected inspected, inspector_.Inspect(action, setting, stop));
  if (inspected.picture) log_.AddBlob(*std::move(inspected.picture));
  *inspected.result.mutable_duration() = ToProto(SteadyNow() - start);
  return std::move(inspected.result);
}

absl::StatusOr<v1::Event> Runner::InspectForCaller(const PendingTurn& turn,
                                                   const std::stop_token& stop) {
  const State& state = log_.state();
  const v1::Frame& screen = state.turns.native_screen;
  LaidGrid grid = state.turns.callers_grid;
  PendingTurn answered = turn;
  for (const v1::Action& action : turn.request.act().actions()) {
    if (!screen.has_image()) {
      return Rejection(turn.request.request_id(),
                       "the session has no screenshot in its own pixels, so send one");
    }
    ASSIGN_OR_RETURN(const v1::ActionResult result,
                     Inspect(action, SettingOf(state, grid, screen), stop));
    grid.Note(result);
    *answered.acted.add_results() = result;
    if (result.outcome() != v1::OUTCOME_DONE) break;
  }
  return AnswerTo(state, answered);
}

absl::StatusOr<v1::Event> Runner::InspectForModel(const PendingTurn& turn,
                                                  const std::stop_token& stop) {
  const State& state = log_.state();
  const Batch* batch = BatchInFlight(state);
  if (batch == nullptr) return absl::InternalError("there is no batch");
  ASSIGN_OR_RETURN(const v1::ActionResult result,
                   Inspect(RunningActions(*batch).front(),
                           SettingOf(state, state.turns.models_grid, turn.request.screen()), stop));
  return AfterInspection(state, *batch, turn, result).event;
}

absl::Status Runner::Take(const steps::Inspect& /*step*/, const std::stop_token& stop) {
  // Reading words takes seconds, and whoever watches should see what has led here.
  RETURN_IF_ERROR(log_.Commit());
  const PendingTurn& turn = log_.state().turns.callers.front();
  absl::StatusOr<v1::Event> event =
      turn.request.has_act() ? InspectForCaller(turn, stop) : InspectForModel(turn, stop);
  if (stop.stop_requested() && !event.ok()) return absl::OkStatus();
  RETURN_IF_ERROR(event.status());
  log_.Add(*std::move(event));
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
