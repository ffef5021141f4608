#pragma once

#include <absl/status/status.h>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand {

// Whether `first` may be retried with `spec`. The planner asks in order to give the best error, and
// the recorder asks again under its lock.
absl::Status CheckRetry(const v1::Session& first, const v1::SessionSpec& spec);

}  // namespace steadyhand
