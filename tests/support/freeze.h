#pragma once

#include "services/lib/process/child.h"

namespace steadyhand::testing {

// Sends SIGSTOP, and returns once all of the child's threads have stopped, or it has ended.
void Freeze(const process::Child& child);

}  // namespace steadyhand::testing
