#pragma once

#include "services/planner/loop/step.h"

namespace steadyhand::planner {

// Starts the session's own batch.
steps::Start StartErrand(const Batch& errand);

// Takes the model's batch one step on: through the policy, its waits and its parts, to the
// message that gives the results. No part of it is running.
Step Act(const State& state, const Tenure& tenure, const Batch& batch, absl::Time now);

}  // namespace steadyhand::planner
