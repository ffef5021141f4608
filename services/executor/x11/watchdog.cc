#include "services/executor/x11/watchdog.h"

#include <sys/socket.h>

namespace steadyhand::executor::x11 {

Watchdog::Watchdog(int socket, absl::Duration timeout)
    : socket_(socket),
      timeout_(timeout),
      thread_([this](const std::stop_token& stop) { Watch(stop); }) {}

void Watchdog::Watch(const std::stop_token& stop) {
  while (call_began_.Await(absl::InfiniteDuration(), stop)) {
    if (IsStuck(current_call_, stop)) {
      has_fired_ = true;
      shutdown(socket_, SHUT_RDWR);
      return;
    }
  }
}

// Counts ticks instead of reading a clock, so that time for which this process was itself frozen
// is not held against the server.
bool Watchdog::IsStuck(uint64_t call, const std::stop_token& stop) const {
  constexpr int kTicks = 10;
  if (call == kNoCall) return false;
  for (int tick = 0; tick < kTicks; ++tick) {
    if (!Pause(timeout_ / kTicks, stop) || current_call_ != call) return false;
  }
  return true;
}

}  // namespace steadyhand::executor::x11
