#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>

#include <absl/status/statusor.h>

#include "services/executor/vnc/options.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::executor::vnc {

// Agrees on security with the server, and then passes for a plain server on a local socket that
// asks for a password exactly if the options have one.
//
// libgvnc cannot be told which CA to trust, and that is why it does not get the real socket.
class Tunnel {
 public:
  // PERMISSION_DENIED if the server does not offer the very security that the options ask for.
  // If it later sends what must not be passed on, another thread tells `on_breach`, and hangs up.
  static absl::StatusOr<std::unique_ptr<Tunnel>> Open(
      const VncOptions& options, absl::Time deadline, const std::stop_token& stop,
      std::function<void(const absl::Status&)> on_breach = nullptr);
  ~Tunnel() { Close(); }

  // The socket for the client. Call it once.
  UniqueFd TakeEntrance() { return std::move(entrance_); }
  // Hangs up on both sides. Thread-safe.
  void Close() const;
  // Whether an update without rectangles has come since the last call. It uses up the client's
  // request like any other, but libgvnc neither reports it nor asks again. Thread-safe.
  bool TakeEmptyUpdate() { return saw_empty_update_.exchange(false); }

 private:
  UniqueFd entrance_;
  UniqueFd relayed_;
  std::atomic<bool> saw_empty_update_ = false;
  std::jthread relay_;
};

}  // namespace steadyhand::executor::vnc
