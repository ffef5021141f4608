#pragma once

#include "services/planner/loop/state.h"

namespace steadyhand::planner {

// Folds an event of the conversation that acts, or of the one that verifies. Ignores other events.
void ApplyToDialogues(State& state, Tenure& tenure, const v1::Event& event);

// Folds the fallback's taking over.
void ChangeModel(State& state, Tenure& tenure, const v1::ModelChanged& change);

}  // namespace steadyhand::planner
