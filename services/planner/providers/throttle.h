#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "services/planner/providers/allowance.h"

namespace steadyhand::planner {

// Shares one key's limits among a planner's sessions, first come first served. Thread-safe.
class Throttle {
 public:
  // Leave for one call, which is under way until this is destroyed.
  class Ticket {
   public:
    Ticket(Throttle& throttle, std::string model, const Demand& demand);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    void NoteAllowances(const Allowances& allowances);
    // No call on the key starts for `pause`, and afterwards fewer at a time.
    void NoteRateLimit(absl::Duration pause);

   private:
    Throttle& throttle_;
    const std::string model_;
    const Demand demand_;
    const int64_t earlier_limits_;
  };

  explicit Throttle(int most_calls) : most_calls_(most_calls), window_(most_calls) {}

  // `deadline` is by `SteadyNow`. The errors are CANCELLED and DEADLINE_EXCEEDED.
  absl::StatusOr<std::unique_ptr<Ticket>> Admit(const std::string& model, const Demand& demand,
                                                absl::Time deadline, const std::stop_token& stop);

 private:
  struct Bucket {
    // 0: the provider has stated none.
    double limit = 0;
    // As of `time`, less what calls have taken since.
    double level = 0;
    absl::Time time;
    double per_second = 0;
    // By the calls under way, which the provider's figures may not include yet.
    double promised = 0;

    void Refill(absl::Time now);
    absl::Duration WaitFor(double amount) const;
  };
  // Providers keep allowances by model, so one that has run dry holds up no other.
  struct Lane {
    std::array<Bucket, kMeters> buckets;
  };
  struct Waiter {
    Lane* lane;
    Demand demand;
  };

  // Infinite if it must wait for another call.
  absl::Duration WaitOf(std::list<Waiter>::iterator waiter, absl::Time now);
  void Changed();

  const int most_calls_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  int64_t changes_ = 0;
  int64_t rate_limits_ = 0;
  // Halved by a rate limit, and widened by one with each call that starts and ends without one.
  int window_;
  int calls_ = 0;
  absl::Time paused_until_ = absl::InfinitePast();
  std::map<std::string, Lane> lanes_;
  std::list<Waiter> waiters_;
};

}  // namespace steadyhand::planner
