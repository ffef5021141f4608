#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/executor/desktop/desktop.h"

namespace steadyhand::executor {

struct X11Options {
  // Such as ":1".
  std::string display;
  // The bytes of an MIT-MAGIC-COOKIE-1. Empty: what $XAUTHORITY or ~/.Xauthority holds, if any.
  std::string cookie;
  // Without it, pixels come through the socket, as they do from a remote display.
  bool use_shared_memory = true;
  // Leaves held input alone, for a second connection that only looks.
  bool only_looks = false;
  // A server that is silent for this long counts as lost, and a click held back as stuck.
  absl::Duration reply_timeout = absl::Seconds(10);
};

// Connects, and releases any key or button that an earlier client left down. UNAVAILABLE if the
// display does not answer or refuses us; FAILED_PRECONDITION if it lacks something that we need.
// Makes the process ignore SIGPIPE, which XCB would raise on a lost display.
absl::StatusOr<std::unique_ptr<Desktop>> ConnectToX11(const X11Options& options);

}  // namespace steadyhand::executor
