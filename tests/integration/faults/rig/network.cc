#include "tests/integration/faults/rig/network.h"

#include <algorithm>
#include <stdexcept>

#include "services/lib/rpc/limits.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {

absl::StatusOr<bool> Network::Carry(const Passage& passage) {
  std::unique_lock lock(mutex_);
  for (const std::string& boundary : passage.boundaries) ++counts_[boundary];
  const auto found = std::ranges::find_if(traps_, [&](const std::shared_ptr<Trap>& trap) {
    return passage.boundaries.contains(trap->boundary) &&
           (!trap->accepts || trap->accepts(passage));
  });
  const bool held = found != traps_.end();
  if (held) {
    const std::shared_ptr<Trap> trap = std::move(*found);
    traps_.erase(found);
    trap->caught = passage;
    changed_.notify_all();
    changed_.wait(lock, [&] { return trap->fate.has_value(); });
    if (!trap->fate->ok()) return *trap->fate;
  }
  lock.unlock();

  const auto link = [&] {
    return std::max(passage.callee->link(),
                    passage.caller == nullptr ? Link::kUp : passage.caller->link());
  };
  if (link() == Link::kUp) return held;
  // The proxy answers the planner's pings, so it must give up when keepalive would have.
  Eventually([&] { return link() != Link::kSilent; },
             rpc::kKeepaliveInterval + rpc::kKeepaliveTimeout);
  if (link() != Link::kUp) return absl::UnavailableError("the link is cut");
  return true;
}

int Network::Count(const std::string& boundary) {
  const std::lock_guard lock(mutex_);
  return counts_[boundary];
}

Hold::Hold(Network& network, std::string boundary, std::function<bool(const Passage&)> accepts)
    : network_(network), trap_(new Network::Trap{std::move(boundary), std::move(accepts)}) {
  const std::lock_guard lock(network_.mutex_);
  network_.traps_.push_back(trap_);
}

bool Hold::Caught(absl::Duration timeout) {
  std::unique_lock lock(network_.mutex_);
  return network_.changed_.wait_for(lock, absl::ToChronoMilliseconds(timeout),
                                    [&] { return trap_->caught.has_value(); });
}

const Passage& Hold::Await() {
  if (!Caught(absl::Minutes(2)))
    throw std::runtime_error("nothing came to \"" + trap_->boundary + '"');
  return trap_->caught.value();
}

void Hold::Decide(const absl::Status& fate) {
  const std::lock_guard lock(network_.mutex_);
  network_.traps_.remove(trap_);
  if (!trap_->fate) trap_->fate = fate;
  network_.changed_.notify_all();
}

}  // namespace steadyhand::testing
