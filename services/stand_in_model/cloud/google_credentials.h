#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "services/stand_in_model/cloud/jwt.h"
#include "services/stand_in_model/http/exchange.h"

// Google's four ways to an access token, which is good for `lifetime`.
namespace steadyhand::stand_in {

// A person's refresh token, or a service account's assertion, which is refused without a `key`.
HttpResponse GrantAtOAuth(const HttpRequest& http, const PublicKey& key, absl::Duration lifetime);
// A workload's identity token, at the Security Token Service.
HttpResponse ExchangeIdentityToken(const HttpRequest& http, absl::Duration lifetime);
// Another access token, at `generateAccessToken`.
HttpResponse Impersonate(const HttpRequest& http, absl::Duration lifetime);
HttpResponse GrantFromMetadata(const HttpRequest& http, absl::Duration lifetime);

// UNAUTHENTICATED unless the request bears a live token from one of the above.
absl::Status CheckGoogleToken(const HttpRequest& http);

}  // namespace steadyhand::stand_in
