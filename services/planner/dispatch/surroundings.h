#pragma once

#include "services/planner/dispatch/newsroom.h"
#include "services/planner/journal/journal.h"
#include "services/planner/pool/pools.h"
#include "services/planner/providers/providers.h"
#include "services/planner/settings/settings.h"

namespace steadyhand::planner {

// What all of a planner's sessions and calls share.
struct Surroundings {
  const Settings& settings;
  Journal& journal;
  Pools& pools;
  const Providers& providers;
  Newsroom& newsroom;
};

}  // namespace steadyhand::planner
