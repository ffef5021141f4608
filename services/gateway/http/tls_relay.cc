#include "services/gateway/http/tls_relay.h"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/strip.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "services/gateway/http/limits.h"
#include "services/gateway/http/sockets.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::gateway {
namespace {

using Tls = std::unique_ptr<SSL, decltype(&SSL_free)>;

absl::StatusOr<UniqueFd> ListenAt(const std::string& address) {
  absl::Status failure = absl::UnavailableError("cannot listen on " + address +
                                                ": it is in use, or is no address of this machine");
  const size_t colon = address.rfind(':');
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), address.c_str() + colon + 1, &hints, &found) != 0) return failure;
  const absl::Cleanup free_found = [found] { freeaddrinfo(found); };
  UniqueFd listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  if (setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return failure;
  }
  return listener;
}

UniqueFd ConnectInward(int port) {
  UniqueFd inner(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // A large buffer would queue frames for a slow client.
  const int buffer_bytes = 128 << 10;
  setsockopt(inner.get(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(inner.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  fcntl(inner.get(), F_SETFL, O_NONBLOCK);
  TuneForLongUse(inner.get());
  return inner;
}

// One connection, in both directions.
class Tunnel {
 public:
  Tunnel(SSL& tls, int inner, int stopping)
      : tls_(tls),
        watched_{{{.fd = SSL_get_fd(&tls)}, {.fd = inner}, {.fd = stopping, .events = POLLIN}}} {}

  void Run() {
    while (true) {
      outer().events = inner().events = 0;
      if (!CarryInward() || !CarryOutward()) break;
      const bool delivering = !outward_.empty();
      if (stopping().revents != 0 && !delivering) break;
      const int64_t patience = delivering ? absl::ToInt64Milliseconds(kStallTimeout) : -1;
      stopping().revents = 0;
      const int ready = poll(watched_.data(), delivering ? 2 : 3, static_cast<int>(patience));
      if (ready == 0 || (outer().revents & (POLLERR | POLLHUP)) != 0) return;
      // A reset socket is always ready, and there is no room for what it may still hold.
      if (delivering && (inner().revents & (POLLERR | POLLHUP)) != 0) return;
    }
    SSL_shutdown(&tls_);
  }

 private:
  // Each moves bytes until it would block, and returns false once the connection is over.
  bool CarryInward() {
    while (true) {
      if (inward_.empty()) {
        ERR_clear_error();
        const int count = SSL_read(&tls_, inward_buffer_.data(), kRecordBytes);
        if (count <= 0) return AwaitOuter(count);
        inward_ = {inward_buffer_.data(), static_cast<size_t>(count)};
      }
      const ssize_t sent = send(inner().fd, inward_.data(), inward_.size(), MSG_NOSIGNAL);
      if (sent < 0) {
        // A server that reads no more may still have an answer.
        if (errno == EAGAIN) inner().events |= POLLOUT;
        return true;
      }
      inward_.remove_prefix(sent);
    }
  }

  bool CarryOutward() {
    while (true) {
      if (outward_.empty()) {
        const ssize_t count = recv(inner().fd, outward_buffer_.data(), kRecordBytes, 0);
        if (count <= 0) {
          inner().events |= POLLIN;
          return count < 0 && errno == EAGAIN;
        }
        outward_ = {outward_buffer_.data(), static_cast<size_t>(count)};
      }
      ERR_clear_error();
      const int sent = SSL_write(&tls_, outward_.data(), static_cast<int>(outward_.size()));
      if (sent <= 0) return AwaitOuter(sent);
      outward_.remove_prefix(sent);
    }
  }

  bool AwaitOuter(int result) {
    const int error = SSL_get_error(&tls_, result);
    outer().events |= error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
  }

  pollfd& outer() { return watched_[0]; }
  pollfd& inner() { return watched_[1]; }
  pollfd& stopping() { return watched_[2]; }

  static constexpr int kRecordBytes = 16 << 10;

  SSL& tls_;
  std::array<pollfd, 3> watched_;
  std::array<char, kRecordBytes> inward_buffer_{};
  std::array<char, kRecordBytes> outward_buffer_{};
  // What each buffer has yet to pass on.
  absl::string_view inward_;
  absl::string_view outward_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<TlsRelay>> TlsRelay::Listen(const std::string& address,
                                                           const std::filesystem::path& tls_dir,
                                                           int max_connections) {
  std::unique_ptr<TlsRelay> relay(new TlsRelay(tls_dir, max_connections));
  RETURN_IF_ERROR(relay->certificate_.Refresh());
  ASSIGN_OR_RETURN(relay->listener_, ListenAt(address));
  return relay;
}

TlsRelay::TlsRelay(const std::filesystem::path& tls_dir, int max_connections)
    : certificate_(tls_dir), connections_(max_connections), stopping_(eventfd(0, EFD_CLOEXEC)) {}

int TlsRelay::port() const { return PortOf(listener_.get()); }

void TlsRelay::RelayTo(int inner_port) {
  acceptor_ = std::jthread([this, inner_port] { Accept(inner_port); });
}

void TlsRelay::Stop(absl::Duration timeout) {
  eventfd_write(stopping_.get(), 1);
  connections_.AwaitUnused(timeout);
}

void TlsRelay::Accept(int inner_port) {
  std::array<pollfd, 2> watched = {
      {{.fd = listener_.get(), .events = POLLIN}, {.fd = stopping_.get(), .events = POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) < 0 || watched[1].revents == 0) {
    Quota::Share share = connections_.Take();
    UniqueFd outer(share ? accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)
                         : -1);
    if (!outer.valid()) {
      // The connection waits in the backlog until there is room.
      Pause(absl::Milliseconds(10), {});
      continue;
    }
    if (const absl::Status status = certificate_.Refresh(); !status.ok()) {
      LogWarning("keeping the old certificate", {{"error", status.message()}});
    }
    Tls tls(SSL_new(certificate_.context()), SSL_free);
    if (tls == nullptr || SSL_set_fd(tls.get(), outer.get()) != 1) continue;
    SSL_set_accept_state(tls.get());
    TuneForLongUse(outer.get());
    std::thread([this, inner_port, share = std::move(share), outer = std::move(outer),
                 tls = std::move(tls)] {
      const UniqueFd inner = ConnectInward(inner_port);
      if (inner.valid()) Tunnel(*tls, inner.get(), stopping_.get()).Run();
    }).detach();
  }
}

}  // namespace steadyhand::gateway
