#pragma once

#include <absl/status/status.h>

#include "services/lib/json/json.h"

// Reads the `error` object of any provider, from a response or from inside a stream.
namespace steadyhand::planner {

// What it says. The code is OUT_OF_RANGE if the request is too large, RESOURCE_EXHAUSTED for a rate
// limit that will pass, FAILED_PRECONDITION if asking again is pointless, and else UNAVAILABLE.
absl::Status ReadError(const Json& error);

// Whether money or a day's quota has run out.
bool IsExhaustedForGood(const Json& error);

}  // namespace steadyhand::planner
