#include "services/executor/vnc/wire.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <utility>

#include <absl/strings/str_cat.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "services/lib/base/address.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::vnc {
namespace {

constexpr int kStopCheckMs = 50;
constexpr int kRelayBytes = 64 << 10;

absl::StatusOr<HostAndPort> ServerAt(const std::string& address) {
  const std::optional<HostAndPort> server = ParseHostAndPort(address);
  if (!server || server->port == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("the VNC address ", Quote(address), " is not HOST:PORT, such as vm:5900"));
  }
  return *server;
}

std::string TakeTlsError() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "no reason was given";
}

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

absl::StatusOr<TlsContext> MakeTlsContext(const VncOptions& options) {
  const auto unusable = [](absl::string_view what, const std::filesystem::path& file) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot use ", file.string(), " as ", what, " in PEM: ", TakeTlsError()));
  };
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (context == nullptr) return absl::InternalError("cannot set TLS up: " + TakeTlsError());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  // OpenSSL would otherwise ask at the terminal for an encrypted key's passphrase.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_load_verify_file(context.get(), options.ca_file.c_str()) != 1)
    return unusable("the VNC server's CA", options.ca_file);
  if (options.certificate_file.empty()) return context;
  if (SSL_CTX_use_certificate_chain_file(context.get(), options.certificate_file.c_str()) != 1)
    return unusable("a client's certificate", options.certificate_file);
  if (SSL_CTX_use_PrivateKey_file(context.get(), options.key_file.c_str(), SSL_FILETYPE_PEM) != 1)
    return unusable("the certificate's key", options.key_file);
  return context;
}

// One direction of a relay.
struct Flow {
  // Moves what can be moved without waiting. Returns false once either end has closed.
  bool Advance() {
    while (true) {
      const bool reads = pending.empty();
      if (reads) pending.resize(kRelayBytes);
      BIO* end = reads ? from : to;
      const int count = reads ? BIO_read(end, pending.data(), kRelayBytes)
                              : BIO_write(end, pending.data(), static_cast<int>(pending.size()));
      if (reads) pending.resize(std::max(count, 0));
      if (count <= 0) {
        awaited = {static_cast<int>(BIO_get_fd(end, nullptr)),
                   static_cast<short>(BIO_should_read(end) ? POLLIN : POLLOUT)};
        return BIO_should_retry(end);
      }
      if (reads && admits && !admits(pending)) return false;
      const size_t dropped = reads ? std::min(unwanted, pending.size()) : 0;
      unwanted -= dropped;
      pending.erase(0, reads ? dropped : count);
    }
  }

  BIO* from;
  BIO* to;
  std::string pending;
  size_t unwanted = 0;
  std::function<bool(absl::string_view)> admits;
  pollfd awaited = {};
};

}  // namespace

absl::Status CheckWireOptions(const VncOptions& options) {
  RETURN_IF_ERROR(ServerAt(options.address).status());
  return options.ca_file.empty() ? absl::OkStatus() : MakeTlsContext(options).status();
}

absl::StatusOr<Wire> Wire::Dial(const VncOptions& options, absl::Time deadline,
                                std::stop_token stop) {
  ASSIGN_OR_RETURN(const HostAndPort endpoint, ServerAt(options.address));
  const std::string port = absl::StrCat(endpoint.port);
  const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(endpoint.host.c_str(), port.c_str(), &hints, &found))
    return absl::UnavailableError(absl::StrCat("cannot find its host: ", gai_strerror(error)));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);

  Wire wire(deadline, std::move(stop));
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    wire.socket_.Reset(socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int fd = wire.socket_.get();
    error = fd >= 0 && connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
      RETURN_IF_ERROR(wire.AwaitSocket(POLLOUT));
      socklen_t size = sizeof error;
      getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error != 0) continue;
    const int on = 1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    wire.stream_.reset(BIO_new_socket(fd, BIO_NOCLOSE));
    return wire;
  }
  return absl::UnavailableError(absl::StrCat("cannot connect: ", std::strerror(error)));
}

absl::Status Wire::AwaitSocket(short events) const {
  pollfd awaited = {socket_.get(), events};
  while (poll(&awaited, 1, kStopCheckMs) <= 0) {
    if (stop_.stop_requested()) return absl::CancelledError("stopped on request");
    if (SteadyNow() >= deadline_) return absl::UnavailableError("it does not answer");
  }
  return absl::OkStatus();
}

absl::Status Wire::AwaitRetry() const {
  if (!BIO_should_retry(stream_.get())) return absl::UnavailableError("it closed the connection");
  return AwaitSocket(BIO_should_read(stream_.get()) ? POLLIN : POLLOUT);
}

absl::StatusOr<std::string> Wire::Read(size_t size) {
  std::string bytes(size, '\0');
  for (size_t done = 0, count = 0; done < size; done += std::exchange(count, 0)) {
    if (BIO_read_ex(stream_.get(), &bytes[done], size - done, &count) != 1)
      RETURN_IF_ERROR(AwaitRetry());
  }
  return bytes;
}

absl::Status Wire::Write(absl::string_view bytes) {
  for (size_t count = 0; !bytes.empty(); bytes.remove_prefix(std::exchange(count, 0))) {
    if (BIO_write_ex(stream_.get(), bytes.data(), bytes.size(), &count) != 1)
      RETURN_IF_ERROR(AwaitRetry());
  }
  return absl::OkStatus();
}

absl::Status Wire::StartTls(const VncOptions& options) {
  ASSIGN_OR_RETURN(const HostAndPort endpoint, ServerAt(options.address));
  ASSIGN_OR_RETURN(const TlsContext context, MakeTlsContext(options));
  BIO* layer = BIO_new_ssl(context.get(), 1);
  if (layer == nullptr) return absl::InternalError("cannot set TLS up: " + TakeTlsError());
  stream_.reset(BIO_push(layer, stream_.release()));
  SSL* tls = nullptr;
  BIO_get_ssl(layer, &tls);
  const char* host = endpoint.host.c_str();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) != 1 &&
      (SSL_set1_host(tls, host) != 1 || SSL_set_tlsext_host_name(tls, host) != 1)) {
    return absl::InvalidArgumentError("TLS cannot check that host name: " + TakeTlsError());
  }
  ERR_clear_error();
  while (BIO_do_handshake(layer) != 1) {
    if (const auto verdict = SSL_get_verify_result(tls); verdict != X509_V_OK) {
      return absl::PermissionDeniedError(
          absl::StrCat("its certificate is not trusted: ", X509_verify_cert_error_string(verdict)));
    }
    if (!BIO_should_retry(layer)) return absl::UnavailableError("TLS failed: " + TakeTlsError());
    RETURN_IF_ERROR(AwaitRetry());
  }
  return absl::OkStatus();
}

void Wire::Relay(const UniqueFd& local, std::string greeting, size_t unwanted,
                 const std::function<bool(absl::string_view)>& admits) {
  const std::unique_ptr<BIO, FreeChain> near(BIO_new_socket(local.get(), BIO_NOCLOSE));
  Flow down = {stream_.get(), near.get(), std::move(greeting), 0, admits};
  Flow up = {near.get(), stream_.get(), "", unwanted};
  // Reading comes last, because writing through TLS can take bytes off the socket.
  while (up.Advance()) {
    if (!down.Advance()) return;
    // The third reports only a hang-up, which ends a wait for a server that takes nothing.
    std::array<pollfd, 3> awaited = {{up.awaited, down.awaited, {local.get(), 0}}};
    if (poll(awaited.data(), awaited.size(), -1) > 0 && awaited.back().revents != 0) return;
  }
  // A server's last words may say why it hung up.
  down.Advance();
}

}  // namespace steadyhand::executor::vnc
