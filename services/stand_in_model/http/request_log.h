#pragma once

#include <filesystem>
#include <utility>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"
#include "services/stand_in_model/http/exchange.h"

namespace steadyhand::stand_in {

// A file with one JSON line for each request. Thread-safe.
class RequestLog {
 public:
  // Appends to the file. With an empty path, nothing is written.
  static absl::StatusOr<RequestLog> Open(const std::filesystem::path& path);

  void Append(absl::Time arrival, int client_port, const HttpRequest& request,
              const HttpResponse& response) const;

 private:
  explicit RequestLog(UniqueFd file) : file_(std::move(file)) {}

  UniqueFd file_;
};

}  // namespace steadyhand::stand_in
