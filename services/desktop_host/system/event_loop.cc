#include "services/desktop_host/system/event_loop.h"

#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "services/lib/base/log.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

constexpr size_t kMaxDrains = 512;
constexpr absl::Duration kMessageTimeout = absl::Minutes(1);

}  // namespace

sigset_t HostSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

EventLoop::EventLoop(Processes& processes) : processes_(processes) {
  const sigset_t signals = HostSignals();
  signals_.Reset(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

void EventLoop::Serve(const host_channel::Channel& channel, bool outlast_sigterm) {
  channel_ = &channel;
  outlast_sigterm_ = outlast_sigterm;
}

std::optional<wire::HostRequest> EventLoop::NextRequest() {
  while (!request_ && !ending_) Turn({}, absl::InfiniteFuture());
  if (ending_) return std::nullopt;
  return std::exchange(request_, std::nullopt);
}

EventLoop::Wake EventLoop::Await(const std::vector<pollfd>& fds, absl::Time deadline) {
  while (true) {
    const bool ready = !cancelled_ && !ending_ && Turn(fds, deadline);
    if (cancelled_ || ending_) return Wake::kInterrupted;
    if (SteadyNow() >= deadline) return Wake::kTimeout;
    if (ready) return Wake::kReady;
  }
}

void EventLoop::Drain(UniqueFd pipe) {
  if (drains_.size() == kMaxDrains) drains_.pop_front();
  drains_.push_back(std::move(pipe));
}

bool EventLoop::Turn(const std::vector<pollfd>& fds, absl::Time deadline) {
  std::vector<pollfd> all = fds;
  for (const UniqueFd& drain : drains_) all.push_back({.fd = drain.get(), .events = POLLIN});
  all.push_back({.fd = signals_.get(), .events = POLLIN});
  all.push_back({.fd = channel_ == nullptr ? -1 : channel_->fd(), .events = POLLIN});
  const timespec left =
      absl::ToTimespec(std::clamp(deadline - SteadyNow(), absl::ZeroDuration(), absl::Hours(1)));
  if (ppoll(all.data(), all.size(), &left, nullptr) <= 0) return false;

  auto polled = all.begin();
  bool ready = false;
  for (size_t i = 0; i < fds.size(); ++i) ready |= (polled++)->revents != 0;
  for (UniqueFd& drain : drains_) {
    std::array<char, 65536> discarded;
    if ((polled++)->revents != 0 && read(drain.get(), discarded.data(), discarded.size()) == 0) {
      drain.Reset();
    }
  }
  std::erase_if(drains_, [](const UniqueFd& drain) { return !drain.valid(); });
  if ((polled++)->revents != 0) TakeSignals();
  if (polled->revents != 0) TakeMessage();
  return ready;
}

void EventLoop::TakeSignals() {
  signalfd_siginfo signal{};
  if (read(signals_.get(), &signal, sizeof signal) != sizeof signal) return;
  // A sender outside our PID namespace has no id in it. A stray `kill 1` from inside has.
  const bool from_desktop = getpid() == 1 && signal.ssi_pid != 0;
  if (signal.ssi_signo == SIGCHLD) {
    processes_.Reap();
  } else if (signal.ssi_signo == SIGTERM && outlast_sigterm_) {
    LogInfo("keeping the desktop until the executor hangs up");
  } else if (!from_desktop) {
    ending_ = true;
  }
}

void EventLoop::TakeMessage() {
  wire::HostRequest message;
  const absl::Status status =
      channel_->Receive(message, host_channel::kMaxRequestBytes, SteadyNow() + kMessageTimeout);
  if (!status.ok()) {
    if (!absl::IsUnavailable(status)) LogError("bad request", {{"error", status.message()}});
    ending_ = true;
    return;
  }
  cancelled_ = message.has_cancel();
  if (!cancelled_) request_ = std::move(message);
}

}  // namespace steadyhand::desktop_host
