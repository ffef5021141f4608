#pragma once

#include "services/planner/settings/resolver.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

// Checks `spec.browser` and fills in its defaults, but for the viewport, which depends on the
// desktop. The tools are resolved, and the vault has taken and checked the values.
void ResolveBrowser(Resolver& resolver, v1::SessionSpec& spec);

}  // namespace steadyhand::planner
