#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::process {

// The two ends of a stream, one of which is for a child.
struct SocketPair {
  static absl::StatusOr<SocketPair> Open() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      return absl::ErrnoToStatus(errno, "cannot open a pair of sockets");
    }
    return SocketPair{UniqueFd(ends[0]), UniqueFd(ends[1])};
  }

  UniqueFd ours;
  UniqueFd theirs;
};

}  // namespace steadyhand::process
