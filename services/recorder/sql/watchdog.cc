#include "services/recorder/sql/watchdog.h"

#include <sys/socket.h>

#include <algorithm>

namespace steadyhand::sql {

Watchdog::Watchdog()
    : thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) doorbell_.Await(CutOverdue() - SteadyNow(), stop);
      }) {}

void Watchdog::Watch(int socket, absl::Time deadline) {
  const std::lock_guard lock(mutex_);
  deadlines_[socket] = deadline;
  if (all_expired_ || deadline < next_check_) doorbell_.Ring();
}

void Watchdog::Forget(int socket) {
  const std::lock_guard lock(mutex_);
  deadlines_.erase(socket);
}

void Watchdog::ExpireAll() {
  const std::lock_guard lock(mutex_);
  all_expired_ = true;
  doorbell_.Ring();
}

absl::Time Watchdog::CutOverdue() {
  const std::lock_guard lock(mutex_);
  const absl::Time now = SteadyNow();
  next_check_ = absl::InfiniteFuture();
  for (const auto& [socket, deadline] : deadlines_) {
    if (all_expired_ || deadline <= now) {
      shutdown(socket, SHUT_RDWR);
    } else {
      next_check_ = std::min(next_check_, deadline);
    }
  }
  return next_check_;
}

}  // namespace steadyhand::sql
