#include "tests/support/checks.h"

#include <absl/time/clock.h>

#include "services/lib/base/wait.h"

namespace steadyhand::testing {

bool Eventually(absl::FunctionRef<bool()> condition, absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  while (!condition()) {
    if (SteadyNow() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(10));
  }
  return true;
}

}  // namespace steadyhand::testing
