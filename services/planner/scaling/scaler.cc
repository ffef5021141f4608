#include "services/planner/scaling/scaler.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/metrics/metrics.h"
#include "services/planner/scaling/resize.h"

namespace steadyhand::planner {
namespace {

constexpr metrics::Gauge kScalerElected{"steadyhand_scaler_elected",
                                        "1 on the planner that scales the pools."};
constexpr metrics::Counter kScalerErrors{
    "steadyhand_scaler_errors_total",
    "Rounds of election or scaling that the Kubernetes API failed."};

}  // namespace

absl::StatusOr<std::unique_ptr<Scaler>> Scaler::Start(const Options& options,
                                                      const wire::PlannerConfig& config,
                                                      DemandMonitor& monitor) {
  if (!kubernetes::IsName(options.lease)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--scaler-lease ", Quote(options.lease), " is not a Kubernetes name"));
  }
  ASSIGN_OR_RETURN(kubernetes::Access access,
                   kubernetes::AccessFromEnvironment(options.service_account));
  return std::unique_ptr<Scaler>(new Scaler(std::move(access), options.lease, config, monitor));
}

Scaler::Scaler(kubernetes::Access access, const std::string& lease,
               const wire::PlannerConfig& config, DemandMonitor& monitor)
    : config_(config),
      monitor_(monitor),
      api_(std::move(access)),
      election_(api_, lease, SteadyNow),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Scaler::Run(const std::stop_token& stop) {
  kScalerElected.Set({}, 0);
  kScalerErrors.Add({}, 0);
  absl::Status logged;
  for (; !stop.stop_requested(); monitor_.AwaitReading(stop)) {
    absl::Status status = RunRound(stop);
    if (!status.ok() && !stop.stop_requested()) {
      kScalerErrors.Add({});
      if (status != logged) LogWarning("cannot scale", {{"error", status.message()}});
    }
    logged = std::move(status);
  }
  if (const absl::Status status = election_.Resign(); !status.ok()) {
    LogWarning("cannot free the scaler's Lease", {{"error", status.message()}});
  }
}

absl::Status Scaler::RunRound(const std::stop_token& stop) {
  absl::Status status = election_.Stand(stop);
  if (elected_ != election_.InOffice()) {
    elected_ = !elected_;
    LogInfo(elected_ ? "elected to scale" : "no longer elected to scale");
    kScalerElected.Set({}, elected_ ? 1 : 0);
  }
  if (!status.ok()) return status;
  // One pool's fault does not hold up the others.
  for (const wire::PoolConfig& pool : config_.pools()) status.Update(Follow(pool, stop));
  return status;
}

absl::Status Scaler::Follow(const wire::PoolConfig& pool, const std::stop_token& stop) {
  if (pool.scaling().deployment().empty() || !election_.InOffice()) return absl::OkStatus();
  const std::optional<Demand> demand = monitor_.Latest(pool.name());
  if (!demand) return absl::OkStatus();
  const auto executors = [&] { return monitor_.ExecutorsOf(pool.name()); };
  ASSIGN_OR_RETURN(const std::string obstacle,
                   Resize(api_, election_, pool, *demand, executors, stop));
  if (std::exchange(obstacles_[pool.name()], obstacle) != obstacle && !obstacle.empty()) {
    LogWarning("cannot shrink a pool", {{"pool", pool.name()}, {"error", obstacle}});
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
