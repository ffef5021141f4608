#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <thread>

#include <absl/time/time.h>

#include "services/lib/base/wait.h"

namespace steadyhand::executor::x11 {

// Gives a deadline to XCB's blocking calls, which have none: shuts the socket down under a call
// that takes too long. Sleeps while there are no calls.
class Watchdog {
 public:
  Watchdog(int socket, absl::Duration timeout);

  template <typename Call>
  auto Guard(Call call) {
    current_call_ = ++calls_;
    call_began_.Ring();
    auto result = call();
    current_call_ = kNoCall;
    return result;
  }

  bool has_fired() const { return has_fired_; }
  absl::Duration timeout() const { return timeout_; }

 private:
  static constexpr uint64_t kNoCall = 0;

  void Watch(const std::stop_token& stop);
  bool IsStuck(uint64_t call, const std::stop_token& stop) const;

  const int socket_;
  const absl::Duration timeout_;
  uint64_t calls_ = 0;
  std::atomic<uint64_t> current_call_ = kNoCall;
  std::atomic<bool> has_fired_ = false;
  Doorbell call_began_;
  std::jthread thread_;
};

}  // namespace steadyhand::executor::x11
