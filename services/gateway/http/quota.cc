#include "services/gateway/http/quota.h"

#include <utility>

namespace steadyhand::gateway {

Quota::Quota(int64_t limit, Observer observer) : limit_(limit), observer_(std::move(observer)) {
  observer_(0);
}

Quota::Share Quota::Take(int64_t amount) {
  const std::lock_guard lock(mutex_);
  if (amount > limit_ - taken_) return {};
  observer_(taken_ += amount);
  return {this, {amount}};
}

void Quota::GiveBack::operator()(Quota* quota) const {
  const std::lock_guard lock(quota->mutex_);
  quota->observer_(quota->taken_ -= amount);
  if (quota->taken_ == 0) quota->unused_.notify_all();
}

bool Quota::AwaitUnused(absl::Duration timeout) {
  std::unique_lock lock(mutex_);
  return unused_.wait_for(lock, absl::ToChronoMilliseconds(timeout), [&] { return taken_ == 0; });
}

}  // namespace steadyhand::gateway
