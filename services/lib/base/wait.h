#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <absl/time/time.h>

namespace steadyhand {

// A clock for deadlines within one process. It never jumps, and its epoch means nothing.
absl::Time SteadyNow();

// Returns false if a stop request cut the pause short.
bool Pause(absl::Duration duration, const std::stop_token& stop);

// Wakes one waiting thread. Rings that come while nobody waits count as one.
class Doorbell {
 public:
  void Ring();
  // Returns whether it rang, before `timeout` passed or a stop was requested.
  bool Await(absl::Duration timeout, const std::stop_token& stop = {});

 private:
  std::mutex mutex_;
  std::condition_variable_any rang_;
  bool ringing_ = false;
};

// Holds back SIGTERM and SIGINT, and ignores SIGPIPE. Call it before any thread starts.
void BlockShutdownSignals();
// Returns whichever of the two arrives, or 0 if `timeout` passes first.
int AwaitShutdownSignal(absl::Duration timeout = absl::InfiniteDuration());

}  // namespace steadyhand
