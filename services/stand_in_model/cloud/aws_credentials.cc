#include "services/stand_in_model/cloud/aws_credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/stand_in_model/cloud/tokens.h"
#include "services/stand_in_model/http/url.h"

namespace steadyhand::stand_in {
namespace {

constexpr absl::string_view kStaticKeyId = "AKIDSTANDIN";
constexpr absl::string_view kStaticSecret = "stand-in-secret";

std::string TemporarySecret(absl::string_view key_id) {
  return absl::StrCat(kStaticSecret, "-", key_id);
}

template <typename... Parts>
std::string Element(absl::string_view name, const Parts&... content) {
  return absl::StrCat("<", name, ">", content..., "</", name, ">");
}

HttpResponse StsAnswer(int status, absl::string_view root, absl::string_view content) {
  return {.status = status,
          .headers = {{"content-type", "text/xml"}},
          .body = absl::StrCat("<", root, R"( xmlns="https://sts.amazonaws.com/doc/2011-06-15/">)",
                               content, "</", root, ">\n")};
}

HttpResponse StsError(absl::string_view code, const std::string& message) {
  HttpResponse response = StsAnswer(400, "ErrorResponse",
                                    Element("Error", Element("Type", "Sender"),
                                            Element("Code", code), Element("Message", message)));
  response.notes.error = message;
  return response;
}

}  // namespace

HttpResponse AssumeRoleWithWebIdentity(const HttpRequest& http, absl::Duration lifetime) {
  auto form = ParseForm(http.HasForm() ? http.body : "");
  if (form["Action"] != "AssumeRoleWithWebIdentity" || form["Version"] != "2011-06-15") {
    return StsError("InvalidAction",
                    "Expected a form with the Action AssumeRoleWithWebIdentity and the Version "
                    "2011-06-15");
  }
  if (!absl::StartsWith(form["RoleArn"], "arn:") || form["RoleSessionName"].size() < 2) {
    return StsError("ValidationError", "RoleArn must be an ARN, and RoleSessionName a name");
  }
  if (!IsIdentityToken(form["WebIdentityToken"])) {
    return StsError("InvalidIdentityToken", "The web identity token could not be validated");
  }
  const std::string key_id = "ASIA" + absl::AsciiStrToUpper(RandomHex(8));
  const absl::Time expiry = absl::Now() + lifetime;
  return StsAnswer(200, "AssumeRoleWithWebIdentityResponse",
                   Element("AssumeRoleWithWebIdentityResult",
                           Element("Credentials", Element("AccessKeyId", key_id),
                                   Element("SecretAccessKey", TemporarySecret(key_id)),
                                   Element("SessionToken", IssueToken(key_id, expiry)),
                                   Element("Expiration", FormatExpiry(expiry)))));
}

absl::StatusOr<std::string> AwsSecretOf(absl::string_view key_id, absl::string_view session_token) {
  if (key_id == kStaticKeyId && session_token.empty()) return std::string(kStaticSecret);
  const std::optional<absl::Time> expiry = ExpiryOf(key_id, session_token);
  if (expiry && *expiry > absl::Now()) return TemporarySecret(key_id);
  return WithReason(
      absl::PermissionDeniedError(absl::StrCat("The security token included in the request is ",
                                               expiry ? "expired" : "invalid")),
      expiry ? "ExpiredTokenException" : "UnrecognizedClientException");
}

}  // namespace steadyhand::stand_in
