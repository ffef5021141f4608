#pragma once

#include <string>

#include "services/planner/loop/step.h"

// A routine as the one who decides. Each step is an errand that waits for its screen, and then a
// batch like a model's, with the places at which that errand found things.
namespace steadyhand::planner {

// While the routine is active, no batch is running, and work is left.
Step ReplayRoutine(const State& state, const Tenure& tenure, const ModelFacts& model,
                   absl::Time now);

// Both only while it is active.
void FinishExpecting(State& state, Tenure& tenure, const v1::ActionResult& result);
void ApplyToReplay(State& state, Tenure& tenure, const v1::Event& event);

// What the model must know of a routine that stopped during the current goal. Otherwise empty.
std::string AccountOfRoutine(const State& state);

}  // namespace steadyhand::planner
