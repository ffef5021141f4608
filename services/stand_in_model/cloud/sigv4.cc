#include "services/stand_in_model/cloud/sigv4.h"

#include <algorithm>
#include <map>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/hmac.h"
#include "services/lib/base/status.h"
#include "services/stand_in_model/cloud/aws_credentials.h"
#include "services/stand_in_model/http/url.h"

namespace steadyhand::stand_in {
namespace {

constexpr absl::string_view kAlgorithm = "AWS4-HMAC-SHA256";
constexpr absl::Duration kMaxSkew = absl::Minutes(5);

absl::Status BadSignature(absl::string_view message) {
  return WithReason(absl::PermissionDeniedError(message), "InvalidSignatureException");
}

std::string CanonicalRequest(const HttpRequest& http, const std::vector<std::string>& names) {
  std::map<std::string, std::string> query;
  for (const auto& [name, value] : ParseForm(http.query)) {
    query[PercentEncode(name)] = PercentEncode(value);
  }
  std::string headers;
  for (const std::string& name : names) {
    std::string value(http.Header(name));
    absl::RemoveExtraAsciiWhitespace(&value);
    absl::StrAppend(&headers, name, ":", value, "\n");
  }
  // The path is encoded as it arrived, so this is the second time.
  return absl::StrCat(http.method, "\n", PercentEncode(http.path, "/"), "\n",
                      absl::StrJoin(query, "&", absl::PairFormatter("=")), "\n", headers, "\n",
                      absl::StrJoin(names, ";"), "\n", Sha256Hex(http.body));
}

absl::Status CheckDate(absl::string_view date, absl::string_view scope_day) {
  absl::Time time;
  if (!absl::ParseTime("%E4Y%m%dT%H%M%SZ", date, &time, nullptr) ||
      date.substr(0, 8) != scope_day) {
    return BadSignature("X-Amz-Date must be a time on the day of the credential's scope.");
  }
  if (absl::AbsDuration(absl::Now() - time) <= kMaxSkew) return absl::OkStatus();
  return BadSignature(absl::StrCat("Signature expired: ", date, " is more than 5 minutes off."));
}

}  // namespace

bool HasSigV4(const HttpRequest& http) {
  return absl::StartsWith(http.Header("authorization"), kAlgorithm);
}

absl::Status CheckSigV4(const HttpRequest& http, absl::string_view service) {
  std::map<std::string, std::string> fields;
  for (const absl::string_view field :
       absl::StrSplit(absl::StripPrefix(http.Header("authorization"), kAlgorithm), ',')) {
    fields.insert(std::pair<std::string, std::string>(
        absl::StrSplit(absl::StripAsciiWhitespace(field), absl::MaxSplits('=', 1))));
  }
  // The key's id, then the scope: day, region, service and a fixed word.
  std::vector<std::string> scope = absl::StrSplit(fields["Credential"], '/');
  const std::vector<std::string> names = absl::StrSplit(fields["SignedHeaders"], ';');
  if (scope.size() != 5 || scope[2].empty() || scope[4] != "aws4_request" ||
      !std::ranges::is_sorted(names) || !std::ranges::binary_search(names, "host")) {
    return BadSignature(
        "The Authorization header needs a Credential, and sorted SignedHeaders with host.");
  }
  if (scope[3] != service) {
    return BadSignature(
        absl::StrCat("Credential should be scoped to correct service: '", service, "'."));
  }
  const absl::string_view date = http.Header("x-amz-date");
  RETURN_IF_ERROR(CheckDate(date, scope[1]));
  ASSIGN_OR_RETURN(const std::string secret,
                   AwsSecretOf(scope[0], http.Header("x-amz-security-token")));
  scope.erase(scope.begin());
  std::string key = "AWS4" + secret;
  for (const std::string& part : scope) key = Hmac(key, part);
  const std::string text = absl::StrCat(kAlgorithm, "\n", date, "\n", absl::StrJoin(scope, "/"),
                                        "\n", Sha256Hex(CanonicalRequest(http, names)));
  if (absl::BytesToHexString(Hmac(key, text)) == fields["Signature"]) return absl::OkStatus();
  // AWS shows the whole canonical request, but that may hold a token.
  return BadSignature(absl::StrCat(
      "The request signature we calculated does not match the signature you provided. The "
      "canonical path is ",
      PercentEncode(http.path, "/")));
}

}  // namespace steadyhand::stand_in
