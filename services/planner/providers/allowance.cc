#include "services/planner/providers/allowance.h"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/planner/models/dialect_traits.h"

namespace steadyhand::planner {
namespace {

constexpr std::array<const char*, kMeters> kMeterNames = {"requests", "input-tokens",
                                                          "output-tokens", "tokens"};
// Keeps a wrong clock or header from stopping all calls. Beyond it, the provider's 429 decides.
constexpr absl::Duration kLongestRefill = absl::Minutes(10);

std::optional<Allowance> ReadAllowance(const http::ResponseHead& head, absl::string_view meter,
                                       absl::Time now) {
  const auto header = [&](absl::string_view field) {
    return head.Header(absl::StrCat("anthropic-ratelimit-", meter, "-", field)) +
           head.Header(absl::StrCat("x-ratelimit-", field, "-", meter));
  };
  int64_t limit = 0;
  int64_t remaining = 0;
  if (!absl::SimpleAtoi(header("limit"), &limit) ||
      !absl::SimpleAtoi(header("remaining"), &remaining) || limit <= 0) {
    return std::nullopt;
  }
  absl::Duration until_full;
  if (absl::Time reset; absl::ParseTime(absl::RFC3339_full, header("reset"), &reset, nullptr)) {
    until_full = reset - now;
  } else if (!absl::ParseDuration(header("reset"), &until_full)) {
    return std::nullopt;
  }
  return Allowance{static_cast<double>(limit),
                   static_cast<double>(std::clamp<int64_t>(remaining, 0, limit)),
                   std::clamp(until_full, absl::ZeroDuration(), kLongestRefill)};
}

}  // namespace

Allowances ReadAllowances(const http::ResponseHead& head, absl::Time now) {
  Allowances allowances;
  for (size_t i = 0; i < kMeters; ++i) {
    allowances.at(i) = ReadAllowance(head, kMeterNames.at(i), now);
  }
  return allowances;
}

Demand DemandOf(const Question& question) {
  const PromptEstimate prompt = EstimatePrompt(question.conversation);
  const bool cache_is_free =
      TraitsOf(question.conversation.start.dialect()).cache_reads_are_unrated &&
      !question.settings.disable_caching();
  const auto tokens = static_cast<double>(cache_is_free ? prompt.new_tokens : prompt.tokens);
  // Nobody knows how long the reply will be, but there must be room for it to begin.
  return {1, tokens, 1, tokens};
}

}  // namespace steadyhand::planner
