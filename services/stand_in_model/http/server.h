#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/http/request_log.h"

struct mg_connection;
struct mg_context;

namespace steadyhand::stand_in {

// Answers `GET /health` itself, and gives every other request to a handler and to the log.
class Server {
 public:
  struct Options {
    // HOST:PORT. Port 0 picks a free one.
    std::string listen;
    std::filesystem::path log;
    // A folder for whole requests.
    std::filesystem::path keep_bodies;
    std::filesystem::path timings;
    int64_t max_body_bytes = 0;
    // Called on many threads at once.
    std::function<HttpResponse(const HttpRequest&)> handler;
  };

  static absl::StatusOr<std::unique_ptr<Server>> Start(Options options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Waits for the answers that are under way.
  ~Server();

  std::string url() const;

 private:
  Server(Options options, RequestLog log);
  int Serve(mg_connection* raw_connection) const;

  const Options options_;
  const RequestLog log_;
  mutable std::atomic<int> in_progress_ = 0;
  mg_context* context_ = nullptr;
};

}  // namespace steadyhand::stand_in
