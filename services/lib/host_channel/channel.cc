#include "services/lib/host_channel/channel.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::host_channel {
namespace {

bool Await(pollfd request, absl::Time deadline) {
  do {
    const timespec left = absl::ToTimespec(std::max(deadline - SteadyNow(), absl::ZeroDuration()));
    if (ppoll(&request, 1, &left, nullptr) > 0) return true;
  } while (SteadyNow() < deadline);
  return false;
}

absl::Status Closed() { return absl::UnavailableError("the connection is closed"); }

absl::Status ReadExactly(int fd, void* buffer, size_t size, absl::Time deadline) {
  for (size_t done = 0; done < size;) {
    if (!Await({.fd = fd, .events = POLLIN}, deadline)) {
      return absl::DeadlineExceededError("no whole message came in time");
    }
    const ssize_t count = recv(fd, static_cast<char*>(buffer) + done, size - done, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count <= 0) return Closed();
    done += count;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Channel::Send(const google::protobuf::MessageLite& message,
                           absl::Time deadline) const {
  const uint32_t length = htonl(static_cast<uint32_t>(message.ByteSizeLong()));
  std::string frame(reinterpret_cast<const char*>(&length), sizeof length);
  message.AppendToString(&frame);
  for (absl::string_view rest = frame; !rest.empty();) {
    if (!Await({.fd = fd(), .events = POLLOUT}, deadline)) {
      return absl::DeadlineExceededError("the message was not taken in time");
    }
    const ssize_t count = send(fd(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count < 0) return Closed();
    rest.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status Channel::Receive(google::protobuf::MessageLite& message, size_t max_bytes,
                              absl::Time deadline) const {
  uint32_t length = 0;
  RETURN_IF_ERROR(ReadExactly(fd(), &length, sizeof length, deadline));
  length = ntohl(length);
  if (length > max_bytes) {
    return absl::DataLossError(
        absl::StrCat("a message of ", length, " bytes is over the limit of ", max_bytes));
  }
  std::string bytes(length, '\0');
  RETURN_IF_ERROR(ReadExactly(fd(), bytes.data(), length, deadline));
  if (!message.ParseFromString(bytes)) return absl::DataLossError("a message is malformed");
  return absl::OkStatus();
}

bool Channel::AwaitClosed(absl::Duration timeout) const {
  return Await({.fd = fd(), .events = POLLRDHUP}, SteadyNow() + timeout);
}

absl::StatusOr<sockaddr_un> SocketAddress(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.native().size() >= sizeof address.sun_path) {
    return absl::InvalidArgumentError(absl::StrCat("the socket's path must have 1 to ",
                                                   sizeof address.sun_path - 1,
                                                   " bytes: ", path.string()));
  }
  std::ranges::copy(path.native(), address.sun_path);
  return address;
}

}  // namespace steadyhand::host_channel
