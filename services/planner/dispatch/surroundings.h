#pragma once

#include "services/planner/dispatch/newsroom.h"
#include "services/planner/journal/journal.h"
#include "services/planner/models/provider.h"
#include "services/planner/pool/pools.h"
#include "services/planner/settings/settings.h"

namespace steadyhand::planner {

// What all of a planner's sessions and calls share.
struct Surroundings {
  const Settings& settings;
  Journal& journal;
  Pools& pools;
  Provider& provider;
  Newsroom& newsroom;
};

}  // namespace steadyhand::planner
