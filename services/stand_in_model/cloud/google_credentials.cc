#include "services/stand_in_model/cloud/google_credentials.h"

#include <algorithm>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/cloud/tokens.h"
#include "services/stand_in_model/http/url.h"
#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/provider/failure.h"

namespace steadyhand::stand_in {
namespace {

constexpr absl::string_view kGoogle = "google";
constexpr absl::string_view kCloudScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr absl::string_view kAccessTokenType = "urn:ietf:params:oauth:token-type:access_token";

bool HasCloudScope(const std::vector<std::string>& scopes) {
  return std::ranges::count(scopes, std::string(kCloudScope)) > 0;
}

HttpResponse OAuthError(absl::string_view code, absl::string_view description) {
  return {.status = 400,
          .body = JsonObject({{"error", Quote(code)}, {"error_description", Quote(description)}}),
          .notes = {.error = std::string(description)}};
}

HttpResponse Grant(absl::Duration lifetime, absl::string_view issued_type = "") {
  return {.body = JsonObject({{"access_token", Quote(IssueToken(kGoogle, absl::Now() + lifetime))},
                              {"issued_token_type", issued_type.empty() ? "" : Quote(issued_type)},
                              {"token_type", Quote("Bearer")},
                              {"expires_in", absl::ToInt64Seconds(lifetime)}})};
}

absl::Status CheckAssertion(const HttpRequest& http, absl::string_view jwt, const PublicKey& key) {
  constexpr int64_t kSkew = 300;
  constexpr int64_t kLongestLife = 3600;
  if (key == nullptr) return absl::InvalidArgumentError("The stand-in has no --google-public-key");
  ASSIGN_OR_RETURN(const Document document, VerifyJwt(jwt, key));
  absl::Status problem;
  const Node claims(*document, problem);
  claims.Required("iss").String();
  // Google's own library names Google whatever the key file's token_uri is.
  claims.Required("aud").OneOf({absl::StrCat("http://", http.Header("host"), http.path),
                                "https://oauth2.googleapis.com/token"});
  if (!HasCloudScope(absl::StrSplit(claims["scope"].String(), ' '))) {
    claims["scope"].Fail(absl::StrCat("must include ", kCloudScope));
  }
  const int64_t now = absl::ToUnixSeconds(absl::Now());
  const int64_t issued = claims.Required("iat").Integer(0, 0, now + kSkew);
  claims.Required("exp").Integer(0, now, issued + kLongestLife);
  return problem.ok() ? problem : Annotate(problem, "Invalid JWT");
}

absl::Status CheckImpersonation(const HttpRequest& http) {
  RETURN_IF_ERROR(CheckGoogleToken(http));
  ASSIGN_OR_RETURN(const Document document, ParseJson(http.body));
  absl::Status problem;
  const Node root(*document, problem);
  root.AllowOnly({"scope", "lifetime", "delegates"});
  root["lifetime"].String();
  if (!root["scope"].is_list() || !HasCloudScope(root["scope"].Strings())) {
    root["scope"].Fail(absl::StrCat("must be a list that includes ", kCloudScope));
  }
  return problem;
}

}  // namespace

HttpResponse GrantAtOAuth(const HttpRequest& http, const PublicKey& key, absl::Duration lifetime) {
  auto form = ParseForm(http.HasForm() ? http.body : "");
  if (form["grant_type"] == "refresh_token") {
    const bool known = !form["client_id"].empty() && !form["client_secret"].empty() &&
                       IsIdentityToken(form["refresh_token"]);
    return known ? Grant(lifetime) : OAuthError("invalid_grant", "Token has been revoked.");
  }
  if (form["grant_type"] != "urn:ietf:params:oauth:grant-type:jwt-bearer") {
    return OAuthError("unsupported_grant_type",
                      "Expected a form with the jwt-bearer or refresh_token grant_type");
  }
  const absl::Status checked = CheckAssertion(http, form["assertion"], key);
  return checked.ok() ? Grant(lifetime) : OAuthError("invalid_grant", checked.message());
}

HttpResponse ExchangeIdentityToken(const HttpRequest& http, absl::Duration lifetime) {
  auto form = ParseForm(http.HasForm() ? http.body : "");
  if (form["grant_type"] != "urn:ietf:params:oauth:grant-type:token-exchange") {
    return OAuthError("unsupported_grant_type",
                      "Expected a form with the token-exchange grant_type");
  }
  if (form["audience"].empty() || form["scope"].empty() || form["subject_token_type"].empty() ||
      form["requested_token_type"] != kAccessTokenType) {
    return OAuthError("invalid_request",
                      "audience, scope and subject_token_type are required, and "
                      "requested_token_type must be that of an access token");
  }
  if (IsIdentityToken(form["subject_token"])) return Grant(lifetime, kAccessTokenType);
  return OAuthError("invalid_grant", "The subject token could not be validated");
}

HttpResponse Impersonate(const HttpRequest& http, absl::Duration lifetime) {
  const absl::Time expiry = absl::Now() + lifetime;
  HttpResponse response{.body = JsonObject({{"accessToken", Quote(IssueToken(kGoogle, expiry))},
                                            {"expireTime", Quote(FormatExpiry(expiry))}})};
  if (const absl::Status error = CheckImpersonation(http); !error.ok()) {
    SetError(GoogleError(FailureOf(error)), response);
  }
  return response;
}

HttpResponse GrantFromMetadata(const HttpRequest& http, absl::Duration lifetime) {
  HttpResponse response = Grant(lifetime);
  response.headers["metadata-flavor"] = "Google";
  if (http.Header("metadata-flavor") != "Google") {
    const std::string message = "Missing required header: Metadata-Flavor: Google";
    SetError({403, message, message, "", {{"content-type", "text/plain"}}}, response);
  }
  return response;
}

absl::Status CheckGoogleToken(const HttpRequest& http) {
  const std::optional<absl::Time> expiry = ExpiryOf(kGoogle, http.BearerToken());
  if (expiry && *expiry > absl::Now()) return absl::OkStatus();
  return absl::UnauthenticatedError(
      absl::StrCat("Request had invalid authentication credentials. ",
                   expiry ? "The access token has expired." : "Expected OAuth 2 access token."));
}

}  // namespace steadyhand::stand_in
