#pragma once

#include <vector>

#include "services/planner/settings/resolver.h"
#include "steadyhand/v1/turn.pb.h"

// What direct and predict sessions, and the calls that drive them, may hold.
namespace steadyhand::planner {

// Refuses what the spec's mode would ignore, and sets the defaults that differ by mode.
void ResolveMode(Resolver& resolver, v1::SessionSpec& spec, absl::Duration longest);

// These drop the request's name and id. An error is INVALID_ARGUMENT, or FAILED_PRECONDITION for a
// session of another mode.
absl::Status ResolveAct(v1::ActRequest& request, const v1::SessionSpec& spec,
                        const std::vector<v1::Policy>& operator_policies);
absl::Status ResolvePredict(v1::PredictRequest& request, const v1::SessionSpec& spec);
absl::Status ResolveInput(v1::SendInputRequest& request);

}  // namespace steadyhand::planner
