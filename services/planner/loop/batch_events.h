#pragma once

#include "services/planner/loop/state.h"

namespace steadyhand::planner {

// Makes `screen` the picture on which the model's next input is taken to be chosen.
void Show(Tenure& tenure, const v1::Frame& screen);

// Folds the proposal, refusal, start or finish of a batch or an errand. Ignores other events.
void ApplyToBatches(State& state, Tenure& tenure, const v1::Event& event);

}  // namespace steadyhand::planner
