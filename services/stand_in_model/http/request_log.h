#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <utility>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"
#include "services/stand_in_model/http/exchange.h"

namespace steadyhand::stand_in {

// What the server saw of a request's coming.
struct Arrival {
  absl::Time time;
  int client_port = 0;
  // Requests in progress, this one included.
  int concurrent = 0;
};

// When a request's head and its whole body were there, and when its answer's last piece was sent.
struct Timing {
  absl::Time arrived;
  absl::Time received;
  absl::Time answered;
};

// Two files with one JSON line for each request, and a folder with whole requests. Thread-safe.
class RequestLog {
 public:
  // Adds to what is there. Where a path is empty, nothing is written.
  static absl::StatusOr<RequestLog> Open(const std::filesystem::path& path,
                                         const std::filesystem::path& bodies,
                                         const std::filesystem::path& timings);

  void Append(const Arrival& arrival, const HttpRequest& request,
              const HttpResponse& response) const;
  void AppendTiming(const Timing& timing, int64_t body_bytes, const HttpResponse& response) const;

 private:
  RequestLog() = default;
  absl::Status WriteLine(const Arrival& arrival, const HttpRequest& request,
                         const HttpResponse& response) const;
  absl::Status Keep(const HttpRequest& request, const Notes& notes) const;

  UniqueFd file_;
  UniqueFd timings_;
  std::filesystem::path bodies_;
  std::unique_ptr<std::atomic<int64_t>> kept_ = std::make_unique<std::atomic<int64_t>>(0);
};

}  // namespace steadyhand::stand_in
