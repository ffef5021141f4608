#include "services/gateway/browser/origins.h"

#include <arpa/inet.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/gateway/http/errors.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::gateway {
namespace {

// Whether no DNS server has a say in where it leads.
bool IsFixedName(const std::string& name) {
  in_addr address{};
  return name.empty() || name == "localhost" || absl::StartsWith(name, "[") ||
         inet_pton(AF_INET, name.c_str(), &address) == 1;
}

}  // namespace

Authority::Authority(const Exchange& exchange)
    : name(absl::AsciiStrToLower(exchange.Header("host"))) {
  const size_t colon = name.find_last_not_of("0123456789");
  if (colon == std::string::npos || name[colon] != ':') return;
  port = name.substr(colon + 1);
  name.resize(colon);
}

Origins::Origins(std::vector<std::string> hosts, bool on_loopback)
    : hosts_(std::move(hosts)), allows_all_(hosts_.empty() && !on_loopback) {
  for (std::string& host : hosts_) absl::AsciiStrToLower(&host);
}

absl::Status Origins::CheckHost(const Exchange& exchange) const {
  const std::string name = Authority(exchange).name;
  if (allows_all_ || IsFixedName(name) || std::ranges::find(hosts_, name) != hosts_.end()) {
    return absl::OkStatus();
  }
  return WithReason(absl::PermissionDeniedError(absl::StrCat(
                        "this gateway does not answer as ", Quote(Abbreviate(name, 253)),
                        ". Its operator can add that name with --allowed-host")),
                    reasons::kHostNotAllowed);
}

absl::Status CheckSameOrigin(const Exchange& exchange) {
  const std::string site = exchange.Header("sec-fetch-site");
  const std::string origin = exchange.Header("origin");
  const std::string host = exchange.Header("host");
  // Browsers send the first only over HTTPS and to loopback. It holds even if a proxy changes Host.
  const bool is_own = !site.empty()
                          ? site == "same-origin" || site == "none"
                          : origin.empty() || absl::EqualsIgnoreCase(origin, "http://" + host) ||
                                absl::EqualsIgnoreCase(origin, "https://" + host);
  if (is_own) return absl::OkStatus();
  return WithReason(absl::PermissionDeniedError("pages of other origins may not call this gateway"),
                    reasons::kCrossSite);
}

}  // namespace steadyhand::gateway
