#pragma once

#include <netinet/in.h>

#include <absl/status/statusor.h>

namespace steadyhand::process {

// A loopback TCP port that nothing uses and that no living process has been given. It lies outside
// the range that the kernel gives to outgoing connections, so a program that is restarted finds it
// free again. Each port takes a file descriptor until the process ends.
absl::StatusOr<int> FreePort();

// 127.0.0.1 with that port.
sockaddr_in LoopbackAddress(int port);

}  // namespace steadyhand::process
