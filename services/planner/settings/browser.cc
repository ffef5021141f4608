#include "services/planner/settings/browser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/text.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostCookiesOrHeaders = 64;
constexpr size_t kLongestUrl = 8192;

void CheckWebUrl(Resolver& resolver, absl::string_view field, const std::string& url) {
  static const RE2 kUrl(R"((?i)https?://[^/?#@\\\x00-\x20]+([/?#][^\x00-\x20]*)?)");
  resolver.Require(url.size() <= kLongestUrl && RE2::FullMatch(url, kUrl),
                   absl::StrCat(field,
                                " must be an HTTP or HTTPS URL of at most 8,192 bytes, without "
                                "spaces, and without a login, which would be recorded"));
}

// As a browser writes it, so that it can be compared as text.
void CheckOrigin(Resolver& resolver, absl::string_view field, const std::string& origin) {
  static const RE2 kOrigin(R"(https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9]\d{0,4})?)");
  static const RE2 kUsualPort("http:.*:80|https:.*:443");
  resolver.Require(
      RE2::FullMatch(origin, kOrigin) && !RE2::FullMatch(origin, kUsualPort),
      absl::StrCat(field,
                   " must be an origin such as https://erp.example.com: in lower case, "
                   "without a path or a final slash, and without the scheme's usual port"));
}

void CheckToken(Resolver& resolver, absl::string_view field, const std::string& name) {
  static const RE2 kToken(R"([\w!#$%&'*+.^`|~-]{1,256})");
  resolver.Require(RE2::FullMatch(name, kToken),
                   absl::StrCat(field, " is empty, too long, or holds a space or a separator"));
}

void ResolveAddresses(Resolver& resolver, v1::BrowserSettings& browser) {
  const std::string& base = browser.base_url();
  if (!base.empty()) {
    CheckWebUrl(resolver, "browser.base_url", base);
    resolver.Require(base.find_first_of("?#") == std::string::npos,
                     "browser.base_url may have no query or fragment: put that in entry_url");
  }
  if (browser.entry_url().empty()) {
    browser.set_entry_url(base);
  } else if (browser.entry_url().starts_with('/')) {
    resolver.Require(!base.empty(), "browser.entry_url is a path, so it needs browser.base_url");
    browser.set_entry_url(absl::StrCat(absl::StripSuffix(base, "/"), browser.entry_url()));
  }
  if (!browser.entry_url().empty()) CheckWebUrl(resolver, "browser.entry_url", browser.entry_url());
  if (!browser.has_url_token()) return;
  resolver.Require(!browser.entry_url().empty(), "browser.url_token needs an entry page");
  CheckToken(resolver, "browser.url_token.parameter", browser.url_token().parameter());
}

void CheckSignIn(Resolver& resolver, const v1::BrowserSettings& browser) {
  resolver.CheckEntries("browser.cookies", browser.cookies_size(), kMostCookiesOrHeaders);
  resolver.CheckEntries("browser.headers", browser.headers_size(), kMostCookiesOrHeaders);
  for (int i = 0; i < browser.cookies_size(); ++i) {
    const std::string field = absl::StrCat("browser.cookies[", i, "]");
    CheckWebUrl(resolver, field + ".url", browser.cookies(i).url());
    CheckToken(resolver, field + ".name", browser.cookies(i).name());
  }
  static const RE2 kBrowsersOwn(
      "(?i)host|content-length|connection|transfer-encoding|upgrade|te|trailer|keep-alive|cookie2?|"
      "set-cookie|proxy-.*");
  for (int i = 0; i < browser.headers_size(); ++i) {
    const std::string field = absl::StrCat("browser.headers[", i, "]");
    CheckOrigin(resolver, field + ".origin", browser.headers(i).origin());
    CheckToken(resolver, field + ".name", browser.headers(i).name());
    resolver.Require(!RE2::FullMatch(browser.headers(i).name(), kBrowsersOwn),
                     field + " is one that only the browser may set");
  }
}

}  // namespace

void ResolveBrowser(Resolver& resolver, v1::SessionSpec& spec) {
  const bool enabled = HasTool(spec, v1::TOOL_BROWSER);
  for (int i = 0; i < spec.secrets_size(); ++i) {
    if (spec.secrets(i).origin().empty()) continue;
    const std::string field = absl::StrCat("secrets[", i, "].origin");
    CheckOrigin(resolver, field, spec.secrets(i).origin());
    resolver.Require(enabled, field + " needs TOOL_BROWSER in tools.enabled");
  }
  if (!enabled) {
    return resolver.Require(spec.browser().ByteSizeLong() == 0,
                            "browser needs TOOL_BROWSER in tools.enabled");
  }
  v1::BrowserSettings& browser = *spec.mutable_browser();
  ResolveAddresses(resolver, browser);
  CheckSignIn(resolver, browser);
  const auto [least, most] = std::minmax({browser.viewport().width(), browser.viewport().height()});
  resolver.Require(!browser.has_viewport() || (least >= 200 && most <= 4096),
                   "browser.viewport needs a width and a height of 200 to 4096");
  for (const std::string& name : browser.optional_actions()) {
    resolver.Require(IsOptionalBrowserAction(name),
                     absl::StrCat("browser.optional_actions: ", Quote(Abbreviate(name, 80)),
                                  " is none of upload, run_script, read_console, read_network"));
  }
  const absl::Duration minute = absl::Minutes(1);
  resolver.Span("browser.element_timeout", *browser.mutable_element_timeout(), absl::Seconds(5),
                minute);
  resolver.Span("browser.navigation_timeout", *browser.mutable_navigation_timeout(),
                absl::Seconds(30), 5 * minute);
  resolver.Span("browser.network_quiet", *browser.mutable_network_quiet(), absl::Milliseconds(150),
                minute);
  resolver.Span("browser.settle_timeout", *browser.mutable_settle_timeout(), absl::Seconds(5),
                minute);
}

}  // namespace steadyhand::planner
