#pragma once

#include "services/planner/settings/settings.h"
#include "services/planner/settings/work.h"

// The parts of a spec that say which model is called, and how.
namespace steadyhand::planner {

// The model and its fallback.
void ResolveModels(Resolver& resolver, v1::SessionSpec& spec, const Settings& settings);

// The effort and thinking of a spec's own goals, or of those that follow up on them.
void CheckEfforts(Resolver& resolver, const Goals& goals, const v1::SessionSpec& spec,
                  const ModelTable& models);

}  // namespace steadyhand::planner
