#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "services/stand_in_model/cloud/jwt.h"
#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/provider/responder.h"

namespace steadyhand::stand_in {

// Gives each request to the provider or the credential mock that its path names. Thread-safe.
class Router {
 public:
  // No route takes more.
  static constexpr int64_t kMaxBodyBytes = int64_t{128} << 20;

  // `google_key` checks service accounts' assertions. It may be null.
  Router(Script script, std::string api_key, PublicKey google_key);

  HttpResponse Respond(const HttpRequest& http);

 private:
  std::optional<HttpResponse> AskModel(const HttpRequest& http);
  std::optional<HttpResponse> IssueCredentials(const HttpRequest& http) const;
  RateLimiter& LimiterOf(const std::string& api);

  Player player_;
  const std::string api_key_;
  const PublicKey google_key_;
  PrefixStore cache_;
  absl::Mutex mutex_;
  std::map<std::string, RateLimiter> limiters_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::stand_in
