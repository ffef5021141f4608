// TSan cannot see into the distribution's build of absl::Mutex, and would report all that one
// guards. These take the place of the three methods that we call, with atomics that it can see.

#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

void absl::Mutex::Lock() {
  while (mu_.exchange(1, std::memory_order_acquire) != 0) SleepFor(Microseconds(50));
}

void absl::Mutex::Unlock() { mu_.store(0, std::memory_order_release); }

bool absl::Mutex::AwaitWithTimeout(const Condition& cond, Duration timeout) {
  const Time deadline = Now() + timeout;
  while (!cond.Eval() && Now() < deadline) {
    Unlock();
    SleepFor(Microseconds(500));
    Lock();
  }
  return cond.Eval();
}
