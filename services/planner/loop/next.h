#pragma once

#include "services/planner/loop/ending.h"
#include "services/planner/loop/step.h"

namespace steadyhand::planner {

// What to do about a session that has not ended. Resuming after a crash is nothing more than
// calling this on the stored log.
Step Next(const State& state, const ModelFacts& model, absl::Time now);

}  // namespace steadyhand::planner
