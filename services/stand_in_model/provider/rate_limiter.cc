#include "services/stand_in_model/provider/rate_limiter.h"

#include <algorithm>

namespace steadyhand::stand_in {

absl::Duration RateLimiter::Bucket::TimeToRefill(int64_t amount) const {
  return size == kUnlimited ? absl::ZeroDuration() : period * amount / size;
}

absl::Duration RateLimiter::Bucket::UntilFull(absl::Time now) const {
  return std::max(full_at, now) - now;
}

absl::Duration RateLimiter::Bucket::WaitFor(int64_t amount, absl::Time now) const {
  if (size == kUnlimited) return absl::ZeroDuration();
  return std::max(absl::ZeroDuration(),
                  UntilFull(now) + TimeToRefill(std::min(amount, size)) - period);
}

void RateLimiter::Bucket::Drain(int64_t amount, absl::Time now) {
  full_at = std::max(full_at, now) + TimeToRefill(amount);
}

std::optional<Allowance> RateLimiter::Bucket::Describe(absl::Time now) const {
  if (size == kUnlimited) return std::nullopt;
  const int64_t level = (period - UntilFull(now)) * size / period;
  return Allowance{size, std::max<int64_t>(0, level), UntilFull(now)};
}

RateLimiter::RateLimiter(const RateLimit& limit)
    : requests_{limit.requests, limit.period}, tokens_{limit.input_tokens, limit.period} {}

absl::Duration RateLimiter::Take(int64_t tokens, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  const absl::Duration wait = std::max(requests_.WaitFor(1, now), tokens_.WaitFor(tokens, now));
  if (wait == absl::ZeroDuration()) {
    requests_.Drain(1, now);
    tokens_.Drain(tokens, now);
  }
  return wait;
}

Allowances RateLimiter::Remaining(absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  return {requests_.Describe(now), tokens_.Describe(now)};
}

}  // namespace steadyhand::stand_in
