#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "services/planner/providers/credentials.h"

namespace steadyhand::planner {

// Where a provider is, and how the planner proves itself there. Thread-safe.
class Endpoint {
 public:
  Endpoint(const wire::ProviderConfig& config, const Variables& variables, http::Client& client);

  // Says what is missing for a call. Calls nobody.
  absl::Status Check() const;
  // A request without its body. FAILED_PRECONDITION if trying again is pointless.
  absl::StatusOr<http::Request> Prepare(const std::string& model, bool streams,
                                        const std::stop_token& stop);
  // Returns whether the next request will have new ones.
  bool ForgetCredentials();

 private:
  std::string UrlOf(const std::string& model, bool streams) const;
  // Empty if there is none, and none is needed.
  absl::StatusOr<std::string> Key() const;

  const wire::ProviderConfig& config_;
  // Null where a key is used.
  const std::unique_ptr<CloudCredentials> cloud_;
};

}  // namespace steadyhand::planner
