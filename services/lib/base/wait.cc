#include "services/lib/base/wait.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <utility>

namespace steadyhand {
namespace {

// Keeps an infinite timeout from overflowing a clock.
absl::Duration Finite(absl::Duration timeout) {
  return std::clamp(timeout, absl::ZeroDuration(), absl::Hours(24 * 365 * 50));
}

sigset_t ShutdownSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

absl::Time SteadyNow() {
  return absl::UnixEpoch() + absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

bool Pause(absl::Duration duration, const std::stop_token& stop) {
  Doorbell().Await(duration, stop);
  return !stop.stop_requested();
}

void Doorbell::Ring() {
  const std::lock_guard lock(mutex_);
  ringing_ = true;
  rang_.notify_one();
}

bool Doorbell::Await(absl::Duration timeout, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  rang_.wait_for(lock, stop, absl::ToChronoNanoseconds(Finite(timeout)), [&] { return ringing_; });
  return std::exchange(ringing_, false);
}

void BlockShutdownSignals() {
  const sigset_t signals = ShutdownSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

int AwaitShutdownSignal(absl::Duration timeout) {
  const sigset_t signals = ShutdownSignals();
  const timespec limit = absl::ToTimespec(Finite(timeout));
  while (true) {
    const int signal = sigtimedwait(&signals, nullptr, &limit);
    if (signal > 0) return signal;
    if (errno != EINTR) return 0;
  }
}

}  // namespace steadyhand
