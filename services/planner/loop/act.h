#pragma once

#include <optional>

#include "services/planner/loop/step.h"

namespace steadyhand::planner {

// Starts the session's own batch.
steps::Start StartErrand(const Batch& errand);

// Marks the calls of a proposal that must be approved.
void MarkApprovals(const State& state, const Tenure& tenure, v1::Event& proposed);

// What follows from refusals or repeats in a row. Nothing if another batch may be proposed.
std::optional<Step> CheckConduct(const State& state, const Conduct& conduct, absl::Time now);

// Takes the model's batch one step on: through the policy, its waits and its parts, to the
// message that gives the results. No part of it is running.
Step Act(const State& state, const Tenure& tenure, const Batch& batch, absl::Time now);

}  // namespace steadyhand::planner
