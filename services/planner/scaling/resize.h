#pragma once

#include <stop_token>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "services/planner/scaling/election.h"
#include "services/planner/scaling/rules.h"

namespace steadyhand::planner {

// Brings a pool's Deployment into line with `demand`, writing only while `election` is in office.
// `executors` is asked as late as possible. Returns the obstacle to shrinking, which is empty if
// there is none; an error is the Kubernetes API's.
absl::StatusOr<std::string> Resize(kubernetes::Api& api, const Election& election,
                                   const wire::PoolConfig& pool, const Demand& demand,
                                   absl::FunctionRef<ExecutorStatuses()> executors,
                                   const std::stop_token& stop);

}  // namespace steadyhand::planner
