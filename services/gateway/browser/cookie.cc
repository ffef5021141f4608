#include "services/gateway/browser/cookie.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "services/gateway/browser/origins.h"

namespace steadyhand::gateway {
namespace {

constexpr absl::Duration kCookieLife = absl::Hours(12);

// Browsers keep one set of cookies for all ports of a host.
std::string CookieName(const Exchange& exchange) {
  const std::string port = Authority(exchange).port;
  return port.empty() ? "steadyhand" : "steadyhand-" + port;
}

// A client that lies about this only loses its own cookie.
bool UsesHttps(const Exchange& exchange) {
  return exchange.has_tls() || absl::StartsWith(exchange.Header("origin"), "https://") ||
         absl::StartsWithIgnoreCase(exchange.Header("x-forwarded-proto"), "https");
}

HeaderLine SetCookie(const Exchange& exchange, const std::string& key, absl::Duration life) {
  return {"Set-Cookie",
          absl::StrCat(CookieName(exchange), "=", absl::WebSafeBase64Escape(key),
                       "; Path=/v1/; Max-Age=", absl::ToInt64Seconds(life),
                       "; HttpOnly; SameSite=Strict", UsesHttps(exchange) ? "; Secure" : "")};
}

}  // namespace

std::optional<std::string> BearerKey(const Exchange& exchange) {
  constexpr absl::string_view kScheme = "Bearer ";
  const std::string header = exchange.Header("authorization");
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return std::nullopt;
  return header.substr(kScheme.size());
}

std::string CookieKey(const Exchange& exchange) {
  const std::string cookies = exchange.Header("cookie");
  const std::string prefix = CookieName(exchange) + "=";
  for (absl::string_view cookie : absl::StrSplit(cookies, ';')) {
    cookie = absl::StripAsciiWhitespace(cookie);
    std::string key;
    if (absl::ConsumePrefix(&cookie, prefix) && absl::WebSafeBase64Unescape(cookie, &key)) {
      return key;
    }
  }
  return "";
}

HeaderLine NewCookie(const Exchange& exchange, const std::string& key) {
  return SetCookie(exchange, key, kCookieLife);
}

HeaderLine ExpiredCookie(const Exchange& exchange) {
  return SetCookie(exchange, "", absl::ZeroDuration());
}

}  // namespace steadyhand::gateway
