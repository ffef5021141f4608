#include "services/planner/settings/webhooks.h"

#include <algorithm>
#include <optional>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxWebhooks = 4;
constexpr size_t kMaxWebhookUrlBytes = 2048;

bool ConsistsOf(absl::string_view text, absl::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == absl::string_view::npos;
}

// HOST:PORT in one spelling, from HOST or HOST:PORT.
std::optional<std::string> NormalizeHost(absl::string_view authority, int default_port) {
  const size_t colon = authority.rfind(':');
  int port = default_port;
  if (colon != absl::string_view::npos && !absl::EndsWith(authority, "]")) {
    const absl::string_view digits = authority.substr(colon + 1);
    if (!ConsistsOf(digits, "0123456789") || !absl::SimpleAtoi(digits, &port)) return std::nullopt;
    authority = authority.substr(0, colon);
  }
  const std::string host = absl::AsciiStrToLower(authority);
  const bool valid = host.starts_with('[') && host.ends_with(']')
                         ? ConsistsOf(host.substr(1, host.size() - 2), "0123456789abcdef:.")
                         : ConsistsOf(host, "0123456789abcdefghijklmnopqrstuvwxyz.-_");
  if (!valid || port < 1 || port > UINT16_MAX) return std::nullopt;
  return absl::StrCat(host, ":", port);
}

}  // namespace

void ResolveWebhookConfig(Resolver& resolver, wire::WebhookConfig& config) {
  for (const std::string& host : config.allowed_hosts()) {
    resolver.Require(NormalizeHost(host, 1).has_value(),
                     "webhooks.allowed_hosts: " + Quote(host) + " is not HOST or HOST:PORT");
  }
  resolver.Require(config.allowed_hosts().empty() || !config.signing_key_file().empty(),
                   "webhooks.allowed_hosts needs webhooks.signing_key_file");
  resolver.Span("webhooks.backoff", *config.mutable_backoff(), absl::Seconds(5), absl::Hours(1));
}

void CheckWebhooks(Resolver& resolver, const v1::SessionSpec& spec,
                   const wire::WebhookConfig& config) {
  resolver.CheckEntries("webhooks", spec.webhooks_size(), kMaxWebhooks);
  std::set<std::string> seen;
  for (const v1::Webhook& webhook : spec.webhooks()) {
    const absl::Status allowed = AllowedWebhookHost(webhook.url(), config).status();
    resolver.Require(allowed.ok(), absl::StrCat("webhooks: ", allowed.message()));
    resolver.Require(seen.insert(webhook.url()).second, "webhooks: a URL is given twice");
  }
}

absl::StatusOr<std::string> AllowedWebhookHost(absl::string_view url,
                                               const wire::WebhookConfig& config) {
  const auto plain = [](char c) { return absl::ascii_isgraph(c) && c != '\\' && c != '#'; };
  if (url.size() > kMaxWebhookUrlBytes || !std::ranges::all_of(url, plain)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a URL has at most ", kMaxWebhookUrlBytes,
                     " printable ASCII characters, and no space, backslash or fragment"));
  }
  const bool secure = absl::ConsumePrefix(&url, "https://");
  if (!secure && !absl::ConsumePrefix(&url, "http://")) {
    return absl::InvalidArgumentError("a URL starts with https:// or http://");
  }
  const int default_port = secure ? 443 : 80;
  const std::optional<std::string> host =
      NormalizeHost(url.substr(0, url.find_first_of("/?")), default_port);
  if (!host) {
    return absl::InvalidArgumentError(
        "a URL names HOST or HOST:PORT, without a user, a password or escapes");
  }
  for (const std::string& allowed : config.allowed_hosts()) {
    if (NormalizeHost(allowed, default_port) == host) return *host;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(Abbreviate(*host, 300), " is not among the operator's webhooks.allowed_hosts"));
}

}  // namespace steadyhand::planner
