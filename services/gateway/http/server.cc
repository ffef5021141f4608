#include "services/gateway/http/server.h"

#include <civetweb.h>
#include <sys/resource.h>

#include <array>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/gateway/http/errors.h"
#include "services/gateway/http/limits.h"
#include "services/gateway/http/tls_relay.h"
#include "services/lib/base/address.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::gateway {
namespace {

// For what CivetWeb refuses itself.
int RefuseMalformed(mg_connection* connection, int /*status*/, const char* cause) {
  Response response = ErrorResponse(absl::InvalidArgumentError(
      absl::StrCat("this is not an HTTP/1.1 request with a head of at most ", kMaxHeadBytes,
                   " bytes, sent within ", absl::FormatDuration(kStallTimeout), ": ", cause)));
  response.headers = {{"Content-Length", absl::StrCat(response.body.size())},
                      {"Connection", "close"}};
  const std::string bytes = HeadOf(response) + response.body;
  mg_write(connection, bytes.data(), bytes.size());
  return 0;
}

// With TLS a connection takes three descriptors, and the usual soft limit is 1,024.
void AllowManyDescriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

ConnectionState* StateOf(const mg_connection* connection) {
  return static_cast<ConnectionState*>(mg_get_user_connection_data(connection));
}

HttpServer& ServerOf(const mg_connection* connection) {
  return *static_cast<HttpServer*>(mg_get_user_data(mg_get_context(connection)));
}

}  // namespace

absl::Status CheckListenAddress(const std::string& address) {
  if (ParseHostAndPort(address)) return absl::OkStatus();
  return absl::InvalidArgumentError("--listen " + Quote(address) + " is not HOST:PORT");
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(Options options) {
  AllowManyDescriptors();
  std::unique_ptr<HttpServer> server(new HttpServer(std::move(options)));
  const Options& kept = server->options_;
  if (kept.tls_dir.empty()) {
    RETURN_IF_ERROR(server->StartPlaintext(kept.listen));
    return server;
  }
  ASSIGN_OR_RETURN(auto relay, TlsRelay::Listen(kept.listen, kept.tls_dir, server->threads()));
  RETURN_IF_ERROR(server->StartPlaintext("127.0.0.1:0"));
  relay->RelayTo(server->port());
  server->relay_ = std::move(relay);
  return server;
}

HttpServer::HttpServer(Options options)
    : options_(std::move(options)),
      requests_(threads()),
      kept_connections_(kKeptConnections),
      json_bytes_(kMaxHeldJsonBytes),
      clients_(threads() - kSpareThreads) {}

HttpServer::~HttpServer() {
  if (context_ != nullptr) mg_stop(context_);
}

int HttpServer::threads() const {
  return options_.long_requests + kKeptConnections + kSpareThreads;
}

absl::Status HttpServer::StartPlaintext(const std::string& address) {
  const std::string thread_count = absl::StrCat(threads());
  const std::string head_bytes = absl::StrCat(kMaxHeadBytes);
  const std::string idle_timeout = absl::StrCat(absl::ToInt64Milliseconds(kIdleTimeout));
  const std::string stall_timeout = absl::StrCat(absl::ToInt64Milliseconds(kStallTimeout));
  // clang-format off
  std::array settings = std::to_array<const char*>({
      "listening_ports", address.c_str(),
      "num_threads", thread_count.c_str(),
      "listen_backlog", "1024",
      "max_request_size", head_bytes.c_str(),
      "enable_keep_alive", "yes",
      "keep_alive_timeout_ms", idle_timeout.c_str(),
      "request_timeout_ms", stall_timeout.c_str(),
      "decode_url", "no",
      "tcp_nodelay", "1",
      nullptr});
  // clang-format on
  mg_callbacks callbacks{};
  callbacks.init_connection = [](const mg_connection* connection, void** state) {
    HttpServer& server = ServerOf(connection);
    *state = new ConnectionState{.clients = server.clients_,
                                 .client = {server.clients_, connection},
                                 .kept_connections = server.kept_connections_,
                                 .json_bytes = server.json_bytes_,
                                 .has_tls = !server.options_.tls_dir.empty()};
    return 0;
  };
  callbacks.connection_close = [](const mg_connection* connection) { delete StateOf(connection); };
  callbacks.begin_request = [](mg_connection* connection) {
    HttpServer& server = ServerOf(connection);
    const Quota::Share open = server.requests_.Take();
    ConnectionState& state = *StateOf(connection);
    {
      Exchange exchange(connection, state);
      server.options_.handler(exchange);
    }
    state.client.Await(Client::Owes::kRequest);
    // Any result but 0 says that the request has been answered.
    return 1;
  };
  callbacks.http_error = RefuseMalformed;
  mg_init_library(0);
  context_ = mg_start(&callbacks, this, settings.data());
  if (context_ != nullptr) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "cannot listen on ", address, ": it is in use, or is no IPv4 address of this machine"));
}

int HttpServer::port() const {
  if (relay_ != nullptr) return relay_->port();
  mg_server_port port{};
  mg_get_server_ports(context_, 1, &port);
  return port.port;
}

void HttpServer::Flush(absl::Duration timeout) {
  if (relay_ != nullptr) relay_->Stop(timeout);
}

}  // namespace steadyhand::gateway
