#pragma once

#include "services/lib/process/child.h"

namespace steadyhand::host_channel {

// The few of this process's variables that may reach a desktop: the search path, locale, time zone
// and proxies. For an attached display, also HOME and XAUTHORITY.
process::Environment InheritedEnvironment(bool attached);

}  // namespace steadyhand::host_channel
