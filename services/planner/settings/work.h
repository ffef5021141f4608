#pragma once

#include <vector>

#include "services/planner/settings/resolver.h"
#include "steadyhand/v1/session.pb.h"

// The parts of a spec that say what is to be done and how that is known.
namespace steadyhand::planner {

using Goals = google::protobuf::RepeatedPtrField<v1::Goal>;

void ResolveChecks(Resolver& resolver, const std::string& field,
                   google::protobuf::RepeatedPtrField<v1::Check>& checks,
                   const v1::SessionSpec& spec, const std::vector<v1::Policy>& policies);

// For a spec's own goals, and for those that follow up on them. The operator's policies hold for
// the caller's commands too.
void ResolveGoals(Resolver& resolver, Goals& goals, const v1::SessionSpec& spec,
                  const std::vector<v1::Policy>& operator_policies);

// Goals, verification, typed results, the caller's tools, policy and waits.
void ResolveWork(Resolver& resolver, v1::SessionSpec& spec,
                 const std::vector<v1::Policy>& operator_policies);

}  // namespace steadyhand::planner
