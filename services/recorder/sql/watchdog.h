#pragma once

#include <map>
#include <mutex>
#include <thread>

#include <absl/time/time.h>

#include "services/lib/base/wait.h"

namespace steadyhand::sql {

// Gives blocking socket calls a deadline, by shutting the socket down when that passes. libpq has
// no such limit, and TCP's do not notice a frozen peer. Thread-safe.
class Watchdog {
 public:
  Watchdog();

  // `deadline` is by SteadyNow. The socket stays open until `Forget`.
  void Watch(int socket, absl::Time deadline);
  void Forget(int socket);
  // Makes every deadline pass, those of later calls too.
  void ExpireAll();

 private:
  // Returns when the next one is due.
  absl::Time CutOverdue();

  std::mutex mutex_;
  std::map<int, absl::Time> deadlines_;
  absl::Time next_check_ = absl::InfiniteFuture();
  bool all_expired_ = false;
  Doorbell doorbell_;
  std::jthread thread_;
};

}  // namespace steadyhand::sql
