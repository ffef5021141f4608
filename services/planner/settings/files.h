#pragma once

#include "services/planner/settings/resolver.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

// Checks a spec's `inputs` and `outputs`. Whether the inputs were uploaded is the recorder's
// affair.
void CheckFiles(Resolver& resolver, const v1::SessionSpec& spec);

}  // namespace steadyhand::planner
