#include "services/planner/scaling/rules.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

// A pod without the annotation costs 0, so new and idle ones need no write.
constexpr int kIdleCost = 0;
constexpr int kBusyCost = 1000;

// Nothing if its executor does not answer.
std::optional<bool> IsBusy(const kubernetes::Pod& pod, const ExecutorStatuses& executors) {
  for (const std::string& ip : pod.ips) {
    const std::string prefix = absl::StrContains(ip, ':') ? "[" + ip + "]:" : ip + ":";
    const auto found = executors.lower_bound(prefix);
    if (found != executors.end() && absl::StartsWith(found->first, prefix) &&
        found->second.state() != v1::EXECUTOR_STATE_UNREACHABLE) {
      return found->second.has_session();
    }
  }
  return std::nullopt;
}

}  // namespace

int DemandOf(const wire::PoolScaling& scaling, int64_t admitted, int64_t startable,
             const ExecutorStatuses& executors) {
  const int64_t draining = std::ranges::count_if(executors, [](const auto& executor) {
    const wire::ExecutorStatus& status = executor.second;
    return status.state() == v1::EXECUTOR_STATE_DRAINING && status.has_session();
  });
  const int64_t wanted =
      std::max<int64_t>(admitted - draining, 0) + startable + scaling.warm_spares();
  return static_cast<int>(std::clamp<int64_t>(wanted, scaling.min(), scaling.max()));
}

Demand DemandHistory::Add(absl::Time now, int demand) {
  start_ = std::min(start_, now);
  if (!levels_.empty()) levels_.back().end = now;
  while (!levels_.empty() && levels_.back().demand <= demand) levels_.pop_back();
  levels_.push_back({demand, absl::InfiniteFuture()});
  while (levels_.front().end <= now - delay_) levels_.pop_front();
  if (now - start_ < delay_) return {.current = demand};
  return {.current = demand, .peak = levels_.front().demand};
}

int ChooseScale(const wire::PoolScaling& scaling, int scale, const Demand& demand,
                absl::Duration in_office) {
  if (demand.current >= scale) return demand.current;
  if (!demand.peak || in_office < FromProto(scaling.scale_down_delay())) return scale;
  return std::min(scale, *demand.peak);
}

absl::StatusOr<std::map<std::string, int>> CostsToSet(const std::vector<kubernetes::Pod>& pods,
                                                      const ExecutorStatuses& executors) {
  std::map<std::string, int> costs;
  for (const kubernetes::Pod& pod : pods) {
    if (!pod.ready) continue;
    const std::optional<bool> busy = IsBusy(pod, executors);
    if (!busy) {
      return absl::FailedPreconditionError(
          absl::StrCat("the pod ", pod.name, " is ready, but its executor does not answer"));
    }
    const int cost = *busy ? kBusyCost : kIdleCost;
    if (cost != pod.deletion_cost) costs[pod.name] = cost;
  }
  return costs;
}

}  // namespace steadyhand::planner
