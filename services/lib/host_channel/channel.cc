#include "services/lib/host_channel/channel.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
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

// Bytes, with room for one descriptor.
struct Parcel {
  Parcel(void* data, size_t size) : bytes{data, size} {}

  iovec bytes;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &bytes,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = CMSG_LEN(sizeof(int))};
};

ssize_t SendSome(int fd, absl::string_view bytes, int descriptor) {
  constexpr int kFlags = MSG_DONTWAIT | MSG_NOSIGNAL;
  if (descriptor < 0) return send(fd, bytes.data(), bytes.size(), kFlags);
  Parcel parcel(const_cast<char*>(bytes.data()), bytes.size());
  cmsghdr* rights = CMSG_FIRSTHDR(&parcel.header);
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  return sendmsg(fd, &parcel.header, kFlags);
}

ssize_t ReceiveSome(int fd, void* buffer, size_t size, UniqueFd* descriptor) {
  if (descriptor == nullptr) return recv(fd, buffer, size, MSG_DONTWAIT);
  Parcel parcel(buffer, size);
  const ssize_t count = recvmsg(fd, &parcel.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* rights = count > 0 ? CMSG_FIRSTHDR(&parcel.header) : nullptr;
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS &&
      rights->cmsg_len == CMSG_LEN(sizeof(int))) {
    int received = -1;
    std::memcpy(&received, CMSG_DATA(rights), sizeof received);
    descriptor->Reset(received);
  }
  return count;
}

absl::Status ReadExactly(int fd, void* buffer, size_t size, absl::Time deadline,
                         UniqueFd* descriptor = nullptr) {
  for (size_t done = 0; done < size;) {
    if (!Await({.fd = fd, .events = POLLIN}, deadline)) {
      return absl::DeadlineExceededError("no whole message came in time");
    }
    const ssize_t count =
        ReceiveSome(fd, static_cast<char*>(buffer) + done, size - done, descriptor);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count <= 0) return Closed();
    done += count;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Channel::Send(const google::protobuf::MessageLite& message, absl::Time deadline,
                           int descriptor) const {
  const uint32_t length = htonl(static_cast<uint32_t>(message.ByteSizeLong()));
  std::string frame(reinterpret_cast<const char*>(&length), sizeof length);
  message.AppendToString(&frame);
  for (absl::string_view rest = frame; !rest.empty();) {
    if (!Await({.fd = fd(), .events = POLLOUT}, deadline)) {
      return absl::DeadlineExceededError("the message was not taken in time");
    }
    const ssize_t count = SendSome(fd(), rest, rest.size() == frame.size() ? descriptor : -1);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count < 0) return Closed();
    rest.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status Channel::Receive(google::protobuf::MessageLite& message, size_t max_bytes,
                              absl::Time deadline, UniqueFd* descriptor) const {
  uint32_t length = 0;
  RETURN_IF_ERROR(ReadExactly(fd(), &length, sizeof length, deadline, descriptor));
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
