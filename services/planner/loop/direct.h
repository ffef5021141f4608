#pragma once

#include "services/planner/loop/step.h"

// A direct session: its caller's batches take the path that a model's would.
namespace steadyhand::planner {

// Takes the caller's oldest call one step on.
Step Direct(const State& state, const Tenure& tenure, const ModelFacts& model, absl::Time now);

// Begins a call with its proposal, and closes its batch once that is over. It comes after the rest
// of the fold.
void ApplyToDirect(State& state, Tenure& tenure, const v1::Event& event);

}  // namespace steadyhand::planner
