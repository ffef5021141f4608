#pragma once

#include <absl/time/time.h>

#include "services/stand_in_model/anthropic/request.h"
#include "services/stand_in_model/provider/prefix_store.h"
#include "services/stand_in_model/provider/usage.h"

namespace steadyhand::stand_in::anthropic {

// Reads the longest prefix that the request's markers can reach, and writes one at each marker.
InputUsage UseCache(PrefixStore& cache, const Request& request, absl::Time now);
// The tokens that `UseCache` would not read.
int64_t TokensBeyondCache(PrefixStore& cache, const Request& request, absl::Time now);

}  // namespace steadyhand::stand_in::anthropic
