#pragma once

#include <cstdint>
#include <optional>

#include <absl/functional/function_ref.h>

#include "services/stand_in_model/http/exchange.h"

struct mg_connection;

namespace steadyhand::stand_in {

// One request and its answer on a CivetWeb connection.
class Connection {
 public:
  explicit Connection(mg_connection* connection) : connection_(connection) {}

  int client_port() const;
  bool IsHealthCheck() const;
  // Nothing if the client stopped sending. A body of more than `max_body_bytes` is only counted.
  std::optional<HttpRequest> Read(int64_t max_body_bytes);
  // Returns early if the client leaves. Calls `finishing` once, when no wait is left and before
  // the client can know that the answer is over.
  void Send(const HttpResponse& response, absl::FunctionRef<void()> finishing);
  // When the newest write began.
  absl::Time last_write() const { return last_write_; }

 private:
  // Each returns whether the client is still there.
  bool SendStart(const HttpResponse& response);
  bool SendBody(absl::string_view bytes, const HttpResponse& response);
  bool Write(absl::string_view bytes);
  bool KeepSilent(absl::Duration duration);

  mg_connection* connection_;
  absl::Time last_write_;
};

}  // namespace steadyhand::stand_in
