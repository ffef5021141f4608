#include "services/planner/pool/pools.h"

#include <random>

#include "services/lib/base/log.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/session/time.h"
#include "services/planner/journal/session_key.h"

namespace steadyhand::planner {

bool Pools::Entry::OnOffer() const {
  return member.status.state() == v1::EXECUTOR_STATE_IDLE && SteadyNow() >= doubted_until;
}

Pools::Pools(wire::PlannerConfig config, Resolve resolve, std::function<void()> on_idle,
             rpc::Credentials credentials)
    : config_(std::move(config)),
      resolve_(std::move(resolve)),
      on_idle_(std::move(on_idle)),
      credentials_(std::move(credentials)),
      follower_([this](const std::stop_token& stop) { Follow(stop); }) {}

Pools::~Pools() {
  follower_.request_stop();
  follower_.join();
  for (const Member& member : Members()) member.link->StopWatching();
}

void Pools::Follow(const std::stop_token& stop) {
  absl::Time next_refresh = absl::InfinitePast();
  do {
    if (SteadyNow() >= next_refresh) {
      Refresh();
      next_refresh = SteadyNow() + FromProto(config_.timers().pool_refresh());
    }
    for (const Member& member : Members()) {
      const std::string& address = member.link->address();
      member.link->KeepWatching(
          [this, address](const wire::ExecutorStatus& status) { OnStatus(address, status); });
    }
  } while (Pause(rpc::kRetryPause, stop));
}

void Pools::Refresh() {
  std::map<std::string, std::string> pool_of;
  for (const wire::PoolConfig& pool : config_.pools()) {
    for (const std::string& name : pool.executors()) {
      if (absl::StatusOr<std::set<std::string>> found = resolve_(name); found.ok()) {
        resolved_[name] = *std::move(found);
      } else {
        LogWarning("cannot refresh a pool",
                   {{"pool", pool.name()}, {"error", found.status().message()}});
      }
      for (const std::string& address : resolved_[name]) pool_of.emplace(address, pool.name());
    }
  }
  std::vector<std::shared_ptr<ExecutorLink>> departed;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const auto& item) {
      const Member& member = item.second.member;
      const auto pool = pool_of.find(item.first);
      // One that drains leaves DNS, but is followed until its session has let go of it.
      const bool stays =
          pool == pool_of.end() ? member.status.has_session() : pool->second == member.pool;
      if (!stays) departed.push_back(member.link);
      return !stays;
    });
    for (const auto& [address, pool] : pool_of) {
      if (entries_.contains(address)) continue;
      Member& member = entries_[address].member;
      member = {pool, std::make_shared<ExecutorLink>(address, credentials_)};
      member.status.set_state(v1::EXECUTOR_STATE_UNREACHABLE);
    }
  }
  // Outside the lock, which their callbacks take.
  for (const auto& link : departed) link->StopWatching();
}

void Pools::OnStatus(const std::string& address, const wire::ExecutorStatus& status) {
  {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(address);
    if (entry == entries_.end()) return;
    entry->second.member.status = status;
    entry->second.doubted_until = absl::InfinitePast();
  }
  if (status.state() == v1::EXECUTOR_STATE_IDLE) on_idle_();
}

std::vector<Pools::Member> Pools::Members() const {
  const std::lock_guard lock(mutex_);
  std::vector<Member> members;
  members.reserve(entries_.size());
  for (const auto& [address, entry] : entries_) members.push_back(entry.member);
  return members;
}

std::map<std::string, int> Pools::CountIdle() const {
  const std::lock_guard lock(mutex_);
  std::map<std::string, int> counts;
  for (const auto& [address, entry] : entries_) {
    if (entry.OnOffer()) counts[entry.member.pool] += 1;
  }
  return counts;
}

std::shared_ptr<ExecutorLink> Pools::LinkTo(const std::string& address) const {
  const std::lock_guard lock(mutex_);
  const auto entry = entries_.find(address);
  return entry == entries_.end() ? std::make_shared<ExecutorLink>(address, credentials_)
                                 : entry->second.member.link;
}

std::shared_ptr<ExecutorLink> Pools::HolderOf(const wire::SessionKey& session) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [address, entry] : entries_) {
    if (IsSame(entry.member.status.session(), session)) return entry.member.link;
  }
  return nullptr;
}

std::shared_ptr<ExecutorLink> Pools::Pick(const std::string& pool, const wire::SessionKey& session,
                                          const std::set<std::string>& passed_over) {
  const std::lock_guard lock(mutex_);
  std::vector<Entry*> offers;
  for (auto& [address, entry] : entries_) {
    const Member& member = entry.member;
    if (member.pool != pool) continue;
    if (IsSame(member.status.session(), session) && !passed_over.contains(address)) {
      return member.link;
    }
    if (entry.OnOffer()) offers.push_back(&entry);
  }
  if (offers.empty()) return nullptr;
  // At random, so that planners seldom reach for the same one.
  Entry& chosen = *offers[std::random_device()() % offers.size()];
  chosen.doubted_until = SteadyNow() + 2 * rpc::kBriefTimeout;
  return chosen.member.link;
}

absl::StatusOr<std::optional<Pools::Grant>> Pools::Acquire(const std::string& pool,
                                                           const wire::AcquireRequest& request,
                                                           const std::set<std::string>& abandoned) {
  constexpr int kMostTries = 8;
  std::set<std::string> passed_over = abandoned;
  for (int i = 0; i < kMostTries; ++i) {
    const std::shared_ptr<ExecutorLink> link = Pick(pool, request.session(), passed_over);
    if (link == nullptr) break;
    absl::StatusOr<wire::AcquireResponse> lease = link->Acquire(request);
    if (lease.ok()) return Grant{link, *std::move(lease)};
    const std::string reason = ReasonOf(lease.status());
    const bool knows_more = reason == reasons::kRecordDiverged || reason == reasons::kStaleEpoch;
    if (knows_more && !abandoned.contains(link->address())) return lease.status();
    passed_over.insert(link->address());
  }
  return std::nullopt;
}

}  // namespace steadyhand::planner
