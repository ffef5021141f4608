#include "services/stand_in_model/cloud/tokens.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in {
namespace {

// Makes a token easy to look for where none should be.
constexpr absl::string_view kTokenStart = "stand-in-token.";

}  // namespace

std::string IssueToken(absl::string_view purpose, absl::Time expiry) {
  return absl::StrCat(kTokenStart, Seal(purpose, absl::StrCat(absl::ToUnixMicros(expiry))));
}

std::optional<absl::Time> ExpiryOf(absl::string_view purpose, absl::string_view token) {
  int64_t micros = 0;
  if (!absl::ConsumePrefix(&token, kTokenStart) ||
      !absl::SimpleAtoi(Unseal(purpose, token).value_or(""), &micros)) {
    return std::nullopt;
  }
  return absl::FromUnixMicros(micros);
}

bool IsIdentityToken(absl::string_view token) {
  return absl::StartsWith(token, "stand-in-identity");
}

std::string FormatExpiry(absl::Time expiry) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", expiry, absl::UTCTimeZone());
}

}  // namespace steadyhand::stand_in
