#include "services/planner/scaling/demand_monitor.h"

#include <algorithm>
#include <utility>

#include "services/lib/base/log.h"
#include "services/lib/metrics/metrics.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

constexpr metrics::Gauge kQueuedSessions{"steadyhand_queued_sessions",
                                         "Sessions that wait for a desktop."};
constexpr metrics::Gauge kPoolDemand{"steadyhand_pool_demand", "The executors that a pool needs."};
constexpr metrics::Gauge kPoolExecutors{"steadyhand_pool_executors", "Executors by their state."};

wire::CountQueuedRequest DemandRequest(const wire::PlannerConfig& config) {
  wire::CountQueuedRequest request;
  for (const auto& [tenant, limits] : config.tenants()) {
    (*request.mutable_max_running())[tenant] = limits.max_running();
  }
  request.set_default_max_running(config.default_tenant().max_running());
  return request;
}

void ReportExecutors(const std::string& pool, const ExecutorStatuses& executors) {
  const auto report = [&](const char* label, v1::ExecutorState state) {
    const auto count = std::ranges::count_if(
        executors, [&](const auto& executor) { return executor.second.state() == state; });
    kPoolExecutors.Set({{"pool", pool}, {"state", label}}, static_cast<double>(count));
  };
  report("idle", v1::EXECUTOR_STATE_IDLE);
  report("leased", v1::EXECUTOR_STATE_LEASED);
  report("preparing", v1::EXECUTOR_STATE_PREPARING);
  report("draining", v1::EXECUTOR_STATE_DRAINING);
  report("unreachable", v1::EXECUTOR_STATE_UNREACHABLE);
}

}  // namespace

DemandMonitor::DemandMonitor(const wire::PlannerConfig& config, Journal& journal,
                             const Pools& pools)
    : config_(config),
      journal_(journal),
      pools_(pools),
      reader_([this](const std::stop_token& stop) {
        do {
          Read(stop);
          read_.Ring();
        } while (Pause(kInterval, stop));
      }) {}

std::optional<Demand> DemandMonitor::Latest(const std::string& pool) const {
  const std::lock_guard lock(mutex_);
  const auto found = latest_.find(pool);
  return found == latest_.end() ? std::nullopt : std::optional(found->second);
}

ExecutorStatuses DemandMonitor::ExecutorsOf(const std::string& pool) const {
  ExecutorStatuses executors;
  for (Pools::Member& member : pools_.Members()) {
    if (member.pool == pool) executors[member.link->address()] = std::move(member.status);
  }
  return executors;
}

void DemandMonitor::Read(const std::stop_token& stop) {
  auto counts = journal_.CountQueued(DemandRequest(config_), stop);
  if (stop.stop_requested()) return;
  if (!counts.ok() && !histories_.empty()) {
    LogWarning("cannot read the demand", {{"error", counts.status().message()}});
    histories_.clear();
  }
  std::map<std::string, Demand> demands;
  for (const wire::PoolConfig& pool : config_.pools()) {
    const std::string& name = pool.name();
    const metrics::Labels labels = {{"pool", name}};
    const ExecutorStatuses executors = ExecutorsOf(name);
    ReportExecutors(name, executors);
    if (!counts.ok()) {
      kQueuedSessions.Remove(labels);
      kPoolDemand.Remove(labels);
      continue;
    }
    const int demand = DemandOf(pool.scaling(), (*counts->mutable_admitted())[name],
                                (*counts->mutable_startable())[name], executors);
    DemandHistory& history =
        histories_.try_emplace(name, FromProto(pool.scaling().scale_down_delay())).first->second;
    demands[name] = history.Add(SteadyNow(), demand);
    kQueuedSessions.Set(labels, static_cast<double>((*counts->mutable_queued())[name]));
    kPoolDemand.Set(labels, demand);
  }
  const std::lock_guard lock(mutex_);
  latest_ = std::move(demands);
}

}  // namespace steadyhand::planner
