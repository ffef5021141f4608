#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "services/executor/lease/workstation.h"
#include "services/executor/vnc/options.h"

namespace steadyhand::executor {

struct MachineOptions {
  VncOptions vnc;
  // Bash source that is run before each session. Empty: a session finds what the last one left.
  std::string reset_command;
  // For the command, and then again for the server to return.
  absl::Duration reset_timeout = absl::Minutes(5);
  // How long a session waits for a server that has gone away between two actions.
  absl::Duration reconnect_timeout = absl::Seconds(20);
};

// A machine of which there is only the screen, the keyboard and the pointer. INVALID_ARGUMENT if
// the options can never work.
absl::StatusOr<std::unique_ptr<Workstation>> MakeVncWorkstation(const MachineOptions& options);

}  // namespace steadyhand::executor
