#include "clients/cli/interrupts.h"

#include <pthread.h>

#include <csignal>

#include "services/lib/base/wait.h"

namespace steadyhand::cli {
namespace {

// A terminal and a wrapper such as sudo or timeout may each deliver the same interrupt.
constexpr absl::Duration kEchoTime = absl::Milliseconds(200);

sigset_t WatchedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup, a hang-up is to be ignored.
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

Interrupts::Interrupts() {
  const sigset_t signals = WatchedSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  listener_ = std::jthread([this, signals](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [self = pthread_self()] { pthread_kill(self, SIGINT); });
    absl::Time first_time;
    for (int signal = 0; sigwait(&signals, &signal) == 0 && !stop.stop_requested();) {
      if (first_.request_stop()) first_time = SteadyNow();
      if (SteadyNow() - first_time > kEchoTime) second_.request_stop();
    }
  });
}

}  // namespace steadyhand::cli
