#include "services/lib/tuning/tuning.h"

#include <malloc.h>

#include <absl/synchronization/mutex.h>

namespace steadyhand {

void TuneForScreenshots() {
  // A buffer that went back to the kernel would cost its page faults again at the next step.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  mallopt(M_TRIM_THRESHOLD, 4 << 20);
  // Debian's Abseil looks for deadlocks at each lock, under one global lock, and gRPC takes many.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace steadyhand
