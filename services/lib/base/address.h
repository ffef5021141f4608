#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

struct HostAndPort {
  // An IPv6 address is without its brackets.
  std::string host;
  // From 0 to 65535.
  int port = 0;
};

// Reads HOST:PORT, with an IPv6 address in brackets. Refuses what the servers' libraries would give
// a meaning of their own: a list, a bare port or host, letters after the port, or one too high.
std::optional<HostAndPort> ParseHostAndPort(absl::string_view address);

}  // namespace steadyhand
