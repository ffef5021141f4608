#pragma once

#include "services/lib/process/child.h"

// What each service gets of the `inherited` variables and of the `extra` ones.
namespace steadyhand::local {

inline constexpr char kDatabaseUrlVariable[] = "STEADYHAND_DATABASE_URL";

// All but the database's URL. A model variable among `extra` hides all the inherited ones, so
// that a real key is never sent to a stand-in, nor a stand-in's task to a real model.
process::Environment PlannerEnvironment(process::Environment inherited,
                                        const process::Environment& extra);

// Only the inherited variables that describe the machine, and no model variable.
process::Environment KeylessEnvironment(process::Environment inherited,
                                        const process::Environment& extra);

}  // namespace steadyhand::local
