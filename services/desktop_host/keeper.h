#pragma once

#include "services/desktop_host/options.h"

namespace steadyhand::desktop_host {

// Runs the host to its end, and returns its exit status.
//
// Unless it is a container's first process, the host is two: a server, in a PID namespace of its
// own where that is permitted, and a keeper that waits for it. Whichever is killed, the other ends
// the desktop's programs.
int RunHost(const Options& options);

}  // namespace steadyhand::desktop_host
