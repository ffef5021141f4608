#pragma once

#include <string>

#include "services/planner/loop/step.h"

// A predict session: the model works as ever, and the caller stands in for the executor. So it only
// goes on while a call waits, whose screenshot is then the screen.
namespace steadyhand::planner {

// Empty if the session takes the call.
std::string ObjectionToPrediction(const State& state, const v1::PredictRequest& request);

// Takes up the screenshot and the instruction of a new call. It comes after the rest of the fold.
void BeginPrediction(State& state, Tenure& tenure);

// Whether the action needs the words or the cells of the screenshot. It is then the first of its
// part, so that no input comes between that screenshot and itself.
bool NeedsInspection(const v1::Action& action);

// What follows once the first action of the running part has been inspected with this result.
steps::Record AfterInspection(const State& state, const Batch& batch, const PendingTurn& turn,
                              const v1::ActionResult& result);

// Hands the running part of `batch` to the caller, or finishes it with what the caller has shown.
steps::Record PerformByCaller(const State& state, const Batch& batch, const PendingTurn& turn);

}  // namespace steadyhand::planner
