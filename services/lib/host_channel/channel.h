#pragma once

#include <sys/un.h>

#include <filesystem>
#include <utility>

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <google/protobuf/message_lite.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::host_channel {

// Messages on a Unix stream socket, each after its length in four big-endian bytes. Deadlines are
// on the clock of SteadyNow. After an error the stream is out of step, so drop the channel.
class Channel {
 public:
  explicit Channel(UniqueFd socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  // The other end gets a copy of `descriptor`, if there is one.
  absl::Status Send(const google::protobuf::MessageLite& message, absl::Time deadline,
                    int descriptor = -1) const;
  // A descriptor that comes with the message is closed, unless there is a place for it.
  absl::Status Receive(google::protobuf::MessageLite& message, size_t max_bytes,
                       absl::Time deadline, UniqueFd* descriptor = nullptr) const;

  // Whether the other end closes within `timeout`. Safe to call from any thread.
  bool AwaitClosed(absl::Duration timeout) const;

 private:
  UniqueFd socket_;
};

// Fails if the path is too long for a socket.
absl::StatusOr<sockaddr_un> SocketAddress(const std::filesystem::path& path);

}  // namespace steadyhand::host_channel
