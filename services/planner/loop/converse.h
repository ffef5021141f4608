#pragma once

#include "services/planner/loop/step.h"

namespace steadyhand::planner {

// It is the model's turn: asks it, unless a fault or a budget calls for something else first.
Step Converse(const State& state, const Dialogue& dialogue, const ModelFacts& model);

}  // namespace steadyhand::planner
