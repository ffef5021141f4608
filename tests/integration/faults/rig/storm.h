#pragma once

#include "tests/integration/faults/rig/fault_plan.h"

namespace steadyhand::testing {

// Keeps a cluster busy with sessions while the planned faults strike, up to three at a time. Then
// fails the current test for each broken promise, and prints what happened.
// $STEADYHAND_TEST_SEED replaces the seed.
void RunStorm(PlanOptions options);

}  // namespace steadyhand::testing
