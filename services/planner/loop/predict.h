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

// Hands the running part of `batch` to the caller, or finishes it with what the caller has shown.
steps::Record PerformByCaller(const State& state, const Batch& batch, const PendingTurn& turn);

}  // namespace steadyhand::planner
