#include "services/lib/base/address.h"

#include <algorithm>
#include <cstdint>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

namespace steadyhand {

std::optional<HostAndPort> ParseHostAndPort(absl::string_view address) {
  const size_t colon = address.rfind(':');
  if (colon == absl::string_view::npos) return std::nullopt;
  absl::string_view host = address.substr(0, colon);
  const bool bracketed = absl::ConsumePrefix(&host, "[");
  if (bracketed && !absl::ConsumeSuffix(&host, "]")) return std::nullopt;
  if (host.empty() || host.find_first_of(bracketed ? ",[]" : ",[]:") != absl::string_view::npos) {
    return std::nullopt;
  }
  const absl::string_view digits = address.substr(colon + 1);
  int port = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &port) ||
      port > UINT16_MAX) {
    return std::nullopt;
  }
  return HostAndPort{std::string(host), port};
}

}  // namespace steadyhand
