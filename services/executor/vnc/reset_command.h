#pragma once

#include <stop_token>
#include <string>

#include <absl/status/status.h>
#include <absl/time/time.h>

namespace steadyhand::executor {

// Runs bash source that resets the machine at `address`, which it finds in $STEADYHAND_VNC. An
// error quotes the end of its output. Its process group is killed after `timeout` or on a stop
// request, and what it leaves running when it ends in time is left alone.
absl::Status RunResetCommand(const std::string& source, const std::string& address,
                             absl::Duration timeout, const std::stop_token& stop);

}  // namespace steadyhand::executor
