#pragma once

#include <string>

#include "clients/cli/options.h"

namespace steadyhand::cli {

// The flags of every command that waits for a session's answer.
struct TurnOptions {
  Location location;
  std::string session;
  std::string request_id;
  absl::Duration reconnect_time = kDefaultReconnectTime;
  // The session's own limits end the call in any case.
  absl::Duration timeout = absl::InfiniteDuration();
  bool json = false;
};

}  // namespace steadyhand::cli
