#pragma once

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"

namespace steadyhand::cli {

// Whether the service turned the call away unread, and asks for it again later. Unlike a full
// queue, that says nothing of what an earlier try has done.
inline bool IsBusy(const absl::Status& status) {
  return RetryDelayOf(status).has_value() && ReasonOf(status) != reasons::kQueueFull;
}

}  // namespace steadyhand::cli
