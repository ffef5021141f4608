#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "services/planner/http/client.h"
#include "services/planner/models/provider_table.h"

namespace steadyhand::planner {

// A cloud's credentials, which take more than a header with a key. An error is FAILED_PRECONDITION
// if trying again is pointless, and never holds a credential. Thread-safe.
class CloudCredentials {
 public:
  virtual ~CloudCredentials() = default;
  // Says what is missing. Calls nobody.
  virtual absl::Status Check() const = 0;
  virtual absl::Status Authorize(http::Request& request, const std::stop_token& stop) = 0;
  // Returns whether the next request will have new ones.
  virtual bool Forget() = 0;
};

// Null for a provider that uses a key. `config` and `client` outlive the result.
std::unique_ptr<CloudCredentials> NewCloudCredentials(const wire::ProviderConfig& config,
                                                      const Variables& variables,
                                                      http::Client& client);
std::unique_ptr<CloudCredentials> NewAwsCredentials(const wire::ProviderConfig& config,
                                                    const Variables& variables,
                                                    http::Client& client);
std::unique_ptr<CloudCredentials> NewGoogleCredentials(const wire::ProviderConfig& config,
                                                       http::Client& client);

// What the clouds share.

struct Grant {
  // For AWS.
  std::string key_id;
  std::string secret;
  std::string token;
  absl::Duration lifetime;
};

// Keeps a grant, and has one caller at a time renew it before it expires.
class GrantCache {
 public:
  absl::StatusOr<Grant> Get(absl::FunctionRef<absl::StatusOr<Grant>()> fetch,
                            const std::stop_token& stop);
  void Forget();

 private:
  std::timed_mutex fetching_;
  std::mutex mutex_;
  Grant grant_;
  absl::Time renewal_ = absl::InfinitePast();
  absl::Time expiry_ = absl::InfinitePast();
  // Of the last fetch. Only with `fetching_`.
  absl::Status failure_;
  absl::Time failure_time_ = absl::InfinitePast();
};

// Without the white space around it, and not empty.
absl::StatusOr<std::string> ReadCredentialFile(const std::string& path);

// With the provider's proxy and authorities.
http::Request RequestTo(const wire::ProviderConfig& config, std::string url);

using Form = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// These return the body of a token service's answer.
absl::StatusOr<std::string> AskForGrant(http::Client& client, http::Request request,
                                        const std::stop_token& stop);
absl::StatusOr<std::string> PostForGrant(http::Client& client, http::Request request, Form form,
                                         const std::stop_token& stop);

}  // namespace steadyhand::planner
