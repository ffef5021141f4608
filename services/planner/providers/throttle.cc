#include "services/planner/providers/throttle.h"

#include <algorithm>
#include <set>

#include <absl/cleanup/cleanup.h>

#include "services/lib/base/wait.h"

namespace steadyhand::planner {
namespace {

// A session may wait out a longer Retry-After, but the others find out for themselves.
constexpr absl::Duration kLongestSharedPause = absl::Minutes(5);
// The period of providers' limits, for a bucket that has not shown how fast it fills.
constexpr double kUsualPeriodSeconds = 60;

}  // namespace

void Throttle::Bucket::Refill(absl::Time now) {
  level = std::min(limit, level + per_second * absl::ToDoubleSeconds(now - time));
  time = now;
}

absl::Duration Throttle::Bucket::WaitFor(double amount) const {
  const double lacking = std::min(amount, limit) - level;
  return limit > 0 && lacking > 0 ? absl::Seconds(lacking / per_second) + absl::Milliseconds(1)
                                  : absl::ZeroDuration();
}

Throttle::Ticket::Ticket(Throttle& throttle, std::string model, const Demand& demand)
    : throttle_(throttle),
      model_(std::move(model)),
      demand_(demand),
      earlier_limits_(throttle.rate_limits_) {}

Throttle::Ticket::~Ticket() {
  const std::lock_guard lock(throttle_.mutex_);
  for (size_t i = 0; i < kMeters; ++i) {
    throttle_.lanes_[model_].buckets.at(i).promised -= demand_.at(i);
  }
  throttle_.calls_ -= 1;
  if (earlier_limits_ == throttle_.rate_limits_) {
    throttle_.window_ = std::min(throttle_.window_ + 1, throttle_.most_calls_);
  }
  throttle_.Changed();
}

void Throttle::Ticket::NoteAllowances(const Allowances& allowances) {
  const std::lock_guard lock(throttle_.mutex_);
  for (size_t i = 0; i < kMeters; ++i) {
    const std::optional<Allowance>& stated = allowances.at(i);
    if (!stated) continue;
    Bucket& bucket = throttle_.lanes_[model_].buckets.at(i);
    const double used = stated->limit - stated->remaining;
    if (used > 0 && stated->until_full > absl::ZeroDuration()) {
      bucket.per_second = used / absl::ToDoubleSeconds(stated->until_full);
    } else if (bucket.per_second == 0) {
      bucket.per_second = stated->limit / kUsualPeriodSeconds;
    }
    bucket.limit = stated->limit;
    bucket.level = stated->remaining - (bucket.promised - demand_.at(i));
    bucket.time = SteadyNow();
  }
  throttle_.Changed();
}

void Throttle::Ticket::NoteRateLimit(absl::Duration pause) {
  const std::lock_guard lock(throttle_.mutex_);
  throttle_.rate_limits_ += 1;
  throttle_.paused_until_ =
      std::max(throttle_.paused_until_, SteadyNow() + std::min(pause, kLongestSharedPause));
  throttle_.window_ = std::max(std::min(throttle_.window_, throttle_.calls_ / 2), 1);
}

void Throttle::Changed() {
  changes_ += 1;
  changed_.notify_all();
}

absl::Duration Throttle::WaitOf(std::list<Waiter>::iterator waiter, absl::Time now) {
  if (now < paused_until_) return paused_until_ - now;
  if (calls_ >= window_) return absl::InfiniteDuration();
  // Only the first in each lane can go, and an earlier one that can goes first.
  std::set<const Lane*> passed;
  for (auto other = waiters_.begin();; ++other) {
    absl::Duration wait = absl::InfiniteDuration();
    if (passed.insert(other->lane).second) {
      wait = absl::ZeroDuration();
      for (size_t i = 0; i < kMeters; ++i) {
        Bucket& bucket = other->lane->buckets.at(i);
        bucket.Refill(now);
        wait = std::max(wait, bucket.WaitFor(other->demand.at(i)));
      }
    }
    if (other == waiter) return wait;
    if (wait == absl::ZeroDuration()) return absl::InfiniteDuration();
  }
}

absl::StatusOr<std::unique_ptr<Throttle::Ticket>> Throttle::Admit(const std::string& model,
                                                                  const Demand& demand,
                                                                  absl::Time deadline,
                                                                  const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  Lane& lane = lanes_[model];
  const auto waiter = waiters_.insert(waiters_.end(), {&lane, demand});
  const absl::Cleanup leave = [&] {
    waiters_.erase(waiter);
    Changed();
  };
  while (!stop.stop_requested()) {
    const absl::Time now = SteadyNow();
    const absl::Duration wait = WaitOf(waiter, now);
    if (wait == absl::ZeroDuration()) {
      calls_ += 1;
      for (size_t i = 0; i < kMeters; ++i) {
        lane.buckets.at(i).level -= demand.at(i);
        lane.buckets.at(i).promised += demand.at(i);
      }
      return std::make_unique<Ticket>(*this, model, demand);
    }
    if (now >= deadline) {
      return absl::DeadlineExceededError("the provider's limits allowed no call in time");
    }
    const absl::Duration pause = std::min({wait, deadline - now, absl::Hours(1)});
    changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(pause),
                      [&, seen = changes_] { return changes_ != seen; });
  }
  return absl::CancelledError("the call was interrupted");
}

}  // namespace steadyhand::planner
