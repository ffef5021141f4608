#pragma once

#include <cstdint>
#include <optional>

#include <absl/synchronization/mutex.h>
#include <absl/time/time.h>

#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in {

// What rate headers say of one bucket.
struct Allowance {
  int64_t limit = 0;
  int64_t remaining = 0;
  absl::Duration until_full;
};

// Nothing where the script sets no limit.
struct Allowances {
  std::optional<Allowance> requests;
  std::optional<Allowance> input_tokens;
};

// Two token buckets, which start full and refill evenly. Thread-safe.
class RateLimiter {
 public:
  explicit RateLimiter(const RateLimit& limit);

  // Takes one request and its tokens, and returns zero; or takes nothing, and returns how long to
  // wait. A full bucket admits a request of any size, and goes into debt.
  absl::Duration Take(int64_t tokens, absl::Time now);
  Allowances Remaining(absl::Time now);

 private:
  // Its level is kept as the time at which it will be full.
  struct Bucket {
    int64_t size;
    absl::Duration period;
    absl::Time full_at = absl::InfinitePast();

    absl::Duration TimeToRefill(int64_t amount) const;
    absl::Duration UntilFull(absl::Time now) const;
    absl::Duration WaitFor(int64_t amount, absl::Time now) const;
    void Drain(int64_t amount, absl::Time now);
    std::optional<Allowance> Describe(absl::Time now) const;
  };

  absl::Mutex mutex_;
  Bucket requests_ ABSL_GUARDED_BY(mutex_);
  Bucket tokens_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::stand_in
