#pragma once

#include <optional>

#include <absl/time/time.h>

#include "services/planner/http/client.h"

namespace steadyhand::http {

// Whether a response with an error status asks to be tried again.
bool IsRetryable(const ResponseHead& head);

// The pause that the server asked for, if any.
std::optional<absl::Duration> RequestedDelay(const ResponseHead& head, absl::Time now);

// Our own pause after `earlier_failures` other failures in a row: `first`, doubled up to four
// times, less a random quarter.
absl::Duration Backoff(absl::Duration first, int earlier_failures);

}  // namespace steadyhand::http
