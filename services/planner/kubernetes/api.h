#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/http/client.h"

namespace steadyhand::kubernetes {

inline constexpr absl::Duration kRequestTimeout = absl::Seconds(4);

// Whether an object could have this name, which then is also safe in a URL's path.
bool IsName(absl::string_view name);

// How a pod reaches the API server.
struct Access {
  // HOST:PORT, spoken to over TLS.
  std::string server;
  // Holds `token` and `ca.crt`.
  std::filesystem::path service_account;
  std::string pod_namespace;
  std::string pod_name;
};

// Reads the variables of a pod. INVALID_ARGUMENT names what is missing.
absl::StatusOr<Access> AccessFromEnvironment(const std::filesystem::path& service_account);

// Requests to the API server, within one namespace. Each is tried once. Thread-safe.
class Api {
 public:
  explicit Api(Access access) : access_(std::move(access)) {}

  const std::string& pod_name() const { return access_.pod_name; }

  // `group` is such as "apis/apps/v1", and `resource` such as "deployments/a/scale". The body of a
  // PATCH is a JSON merge patch. Returns the answer's body. ABORTED: another writer came first.
  absl::StatusOr<std::string> Send(const std::string& method, absl::string_view group,
                                   absl::string_view resource, absl::string_view body,
                                   const std::stop_token& stop);

 private:
  const Access access_;
  http::Client client_;
};

}  // namespace steadyhand::kubernetes
