#include "services/stand_in_model/http/server.h"

#include <civetweb.h>

#include <array>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/address.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/http/connection.h"

namespace steadyhand::stand_in {

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Options options) {
  if (!ParseHostAndPort(options.listen)) {
    return absl::InvalidArgumentError(Quote(options.listen) + " is not HOST:PORT");
  }
  ASSIGN_OR_RETURN(RequestLog log,
                   RequestLog::Open(options.log, options.keep_bodies, options.timings));
  std::unique_ptr<Server> server(new Server(std::move(options), std::move(log)));

  // clang-format off
  std::array settings = std::to_array<const char*>({
      "listening_ports", server->options_.listen.c_str(),
      // An open connection holds a thread, also while it is idle.
      "num_threads", "512",
      "listen_backlog", "1024",
      "enable_keep_alive", "yes",
      "keep_alive_timeout_ms", "120000",
      "request_timeout_ms", "120000",
      // An AWS signature covers the path as it was sent.
      "decode_url", "no",
      "tcp_nodelay", "1",
      nullptr});
  // clang-format on
  mg_callbacks callbacks{};
  callbacks.begin_request = [](mg_connection* connection) {
    return static_cast<const Server*>(mg_get_request_info(connection)->user_data)
        ->Serve(connection);
  };
  mg_init_library(0);
  server->context_ = mg_start(&callbacks, server.get(), settings.data());
  if (server->context_ == nullptr) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", server->options_.listen,
                                               ": the address is in use or not this machine's"));
  }
  return server;
}

Server::Server(Options options, RequestLog log)
    : options_(std::move(options)), log_(std::move(log)) {}

Server::~Server() {
  if (context_ != nullptr) mg_stop(context_);
}

std::string Server::url() const {
  mg_server_port port{};
  mg_get_server_ports(context_, 1, &port);
  return absl::StrCat("http://", options_.listen.substr(0, options_.listen.rfind(':')), ":",
                      port.port);
}

// Any result but 0 tells CivetWeb that the request has been answered.
int Server::Serve(mg_connection* raw_connection) const {
  constexpr int kAnswered = 200;
  Connection connection(raw_connection);
  if (connection.IsHealthCheck()) {
    if (connection.Read(0)) connection.Send({.body = R"({"status":"ok"})"}, [] {});
    return kAnswered;
  }
  const Arrival arrival{absl::Now(), connection.client_port(), ++in_progress_};
  std::optional<HttpRequest> request = connection.Read(options_.max_body_bytes);
  if (!request) {
    --in_progress_;
    return kAnswered;
  }
  const absl::Time received = absl::Now();
  const HttpResponse response = options_.handler(*request);
  // First, so that whoever has seen any of an answer finds its request in the log.
  log_.Append(arrival, *request, response);
  // Hundreds of delayed answers would otherwise hold gigabytes.
  const int64_t body_bytes = request->body_bytes;
  request.reset();
  connection.Send(response, [this] { --in_progress_; });
  log_.AppendTiming({arrival.time, received, connection.last_write()}, body_bytes, response);
  return kAnswered;
}

}  // namespace steadyhand::stand_in
