#include "services/planner/http/retry.h"

#include <algorithm>
#include <random>

#include <absl/strings/numbers.h>

namespace steadyhand::http {
namespace {

bool IsPlausible(absl::Duration delay) {
  return delay > absl::ZeroDuration() && delay <= absl::Milliseconds(INT32_MAX);
}

}  // namespace

bool IsRetryable(const ResponseHead& head) {
  const std::string advice = head.Header("x-should-retry");
  if (advice == "true" || advice == "false") return advice == "true";
  return head.status == 408 || head.status == 409 || head.status == 429 || head.status >= 500;
}

std::optional<absl::Duration> RequestedDelay(const ResponseHead& head, absl::Time now) {
  double number = 0;
  if (absl::SimpleAtod(head.Header("retry-after-ms"), &number) &&
      IsPlausible(absl::Milliseconds(number))) {
    return absl::Milliseconds(number);
  }
  const std::string after = head.Header("retry-after");
  absl::Duration delay;
  if (absl::SimpleAtod(after, &number)) {
    delay = absl::Seconds(number);
  } else if (absl::Time date; absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", after, &date, nullptr)) {
    delay = date - now;
  }
  return IsPlausible(delay) ? std::optional(delay) : std::nullopt;
}

absl::Duration Backoff(absl::Duration first, int earlier_failures) {
  std::random_device random;
  return first * (1 << std::min(earlier_failures, 4)) *
         std::uniform_real_distribution(0.75, 1.0)(random);
}

}  // namespace steadyhand::http
