#include "services/executor/cdp/transport.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <string>
#include <utility>

#include "services/lib/base/wait.h"

namespace steadyhand::cdp {
namespace {

constexpr absl::Duration kSendTimeout = absl::Seconds(10);

class PipeTransport : public Transport {
 public:
  explicit PipeTransport(UniqueFd socket) : socket_(std::move(socket)) {}

  int incoming() const override { return socket_.get(); }

  absl::Status Send(absl::string_view message) override {
    const std::string framed = std::string(message) + '\0';
    const absl::Time deadline = SteadyNow() + kSendTimeout;
    for (absl::string_view rest = framed; !rest.empty();) {
      const ssize_t count =
          send(socket_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count >= 0) {
        rest.remove_prefix(count);
        continue;
      }
      if (errno != EAGAIN && errno != EINTR) return absl::UnavailableError("it has ended");
      if (SteadyNow() >= deadline) return absl::UnavailableError("it has stopped listening");
      pollfd room{.fd = socket_.get(), .events = POLLOUT};
      poll(&room, 1, /*timeout=*/100);
    }
    return absl::OkStatus();
  }

 private:
  UniqueFd socket_;
};

}  // namespace

std::unique_ptr<Transport> OverPipe(UniqueFd socket) {
  return std::make_unique<PipeTransport>(std::move(socket));
}

}  // namespace steadyhand::cdp
