#pragma once

#include <absl/status/status.h>

#include "services/local/stack/stack.h"

namespace steadyhand::cli {

// `steadyhand up`: runs a local stack until it is interrupted.
absl::Status Up(const local::Stack::Options& options);

}  // namespace steadyhand::cli
