#pragma once

#include <poll.h>

#include <csignal>
#include <deque>
#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "services/desktop_host/system/processes.h"
#include "services/lib/base/unique_fd.h"
#include "services/lib/host_channel/channel.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/host.pb.h"

namespace steadyhand::desktop_host {

// The signals that a host keeps blocked, and takes in its own time.
sigset_t HostSignals();

// The host's one way to wait. Whatever it waits for, orphans are reaped, background jobs' output is
// drained, and a cancel, a signal or the executor's end is noticed.
class EventLoop {
 public:
  enum class Wake { kReady, kTimeout, kInterrupted };

  explicit EventLoop(Processes& processes);

  // `channel` must outlive the loop. With `outlast_sigterm`, SIGTERM is ignored from now on.
  void Serve(const host_channel::Channel& channel, bool outlast_sigterm);

  // Nothing once the host has to end.
  std::optional<wire::HostRequest> NextRequest();

  // Waits for one of `fds`. kInterrupted: the request is cancelled, or the host has to end.
  Wake Await(const std::vector<pollfd>& fds, absl::Time deadline);

  // Reads a non-blocking pipe to its end, so that its writers neither block nor get SIGPIPE.
  void Drain(UniqueFd pipe);

 private:
  // Returns whether one of `fds` is ready.
  bool Turn(const std::vector<pollfd>& fds, absl::Time deadline);
  void TakeSignals();
  void TakeMessage();

  Processes& processes_;
  UniqueFd signals_;
  const host_channel::Channel* channel_ = nullptr;
  std::deque<UniqueFd> drains_;
  std::optional<wire::HostRequest> request_;
  bool outlast_sigterm_ = false;
  bool cancelled_ = false;
  bool ending_ = false;
};

}  // namespace steadyhand::desktop_host
