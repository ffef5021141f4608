#include "services/planner/secrets/sign_in.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kLongestCookie = 4000;
constexpr size_t kLongestHeader = 16 << 10;

bool MayGoTo(const v1::Secret& secret, const std::string& url) {
  if (secret.totp() || !secret.window_title().empty() || !secret.window_class().empty())
    return false;
  return secret.origin().empty() || absl::StartsWith(url + "/", secret.origin() + "/");
}

absl::Status FillValue(std::string& value, const std::string& url, size_t most,
                       const secrets::Secrets& secrets) {
  const auto stretches = secrets::SplitAtPlaceholders(value, secrets);
  if (!stretches.ok()) {
    return absl::InvalidArgumentError("its placeholder names none of the session's secrets");
  }
  std::string filled;
  for (const auto& [secret, plain] : *stretches) {
    if (secret != nullptr && !MayGoTo(*secret, url)) {
      return absl::InvalidArgumentError(
          secrets::Placeholder(secret->name()) +
          " is a one-time code, or is tied to a window or to another origin");
    }
    absl::StrAppend(&filled, secret != nullptr ? secret->value() : "", plain);
  }
  value = std::move(filled);
  if (value.empty() || value.size() > most || std::ranges::any_of(value, absl::ascii_iscntrl)) {
    return absl::InvalidArgumentError(
        absl::StrCat("it must have 1 to ", most, " bytes, and no control character"));
  }
  return absl::OkStatus();
}

}  // namespace

v1::BrowserSettings TakeSignIn(v1::BrowserSettings& browser) {
  v1::BrowserSettings taken;
  *taken.mutable_cookies() = browser.cookies();
  *taken.mutable_headers() = browser.headers();
  for (v1::Cookie& cookie : *browser.mutable_cookies()) cookie.clear_value();
  for (v1::OriginHeader& header : *browser.mutable_headers()) header.clear_value();
  if (browser.has_url_token()) {
    *taken.mutable_url_token() = browser.url_token();
    browser.mutable_url_token()->clear_value();
  }
  return taken;
}

absl::Status FillSignIn(v1::BrowserSettings& browser, const secrets::Secrets& secrets) {
  for (int i = 0; i < browser.cookies_size(); ++i) {
    v1::Cookie& cookie = *browser.mutable_cookies(i);
    const std::string field = absl::StrCat("browser.cookies[", i, "].value");
    // A domain's cookie goes to other origins too.
    const std::string reach = cookie.domain().empty() ? cookie.url() : "";
    RETURN_IF_ERROR(
        Annotate(FillValue(*cookie.mutable_value(), reach, kLongestCookie, secrets), field));
    if (absl::StrContains(cookie.value(), ';')) {
      return absl::InvalidArgumentError(field + " holds a semicolon: give each cookie by itself");
    }
  }
  for (int i = 0; i < browser.headers_size(); ++i) {
    v1::OriginHeader& header = *browser.mutable_headers(i);
    RETURN_IF_ERROR(
        Annotate(FillValue(*header.mutable_value(), header.origin(), kLongestHeader, secrets),
                 absl::StrCat("browser.headers[", i, "].value")));
  }
  if (!browser.has_url_token()) return absl::OkStatus();
  const bool whole = !browser.entry_url().empty() && !browser.entry_url().starts_with('/');
  return Annotate(
      FillValue(*browser.mutable_url_token()->mutable_value(),
                whole ? browser.entry_url() : browser.base_url(), kLongestCookie, secrets),
      "browser.url_token.value");
}

}  // namespace steadyhand::planner
