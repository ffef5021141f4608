#pragma once

#include <map>
#include <memory>
#include <string>
#include <thread>

#include "services/planner/scaling/demand_monitor.h"
#include "services/planner/scaling/election.h"

namespace steadyhand::planner {

// Stands for election, and while elected has every pool's Deployment follow its demand.
class Scaler {
 public:
  struct Options {
    // The name of the Lease.
    std::string lease;
    std::string service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
  };

  // INVALID_ARGUMENT if this process lacks what a pod has. It outlasts any fault of the API.
  static absl::StatusOr<std::unique_ptr<Scaler>> Start(const Options& options,
                                                       const wire::PlannerConfig& config,
                                                       DemandMonitor& monitor);

 private:
  Scaler(kubernetes::Access access, const std::string& lease, const wire::PlannerConfig& config,
         DemandMonitor& monitor);

  // Frees the Lease at its end.
  void Run(const std::stop_token& stop);
  absl::Status RunRound(const std::stop_token& stop);
  absl::Status Follow(const wire::PoolConfig& pool, const std::stop_token& stop);

  const wire::PlannerConfig& config_;
  DemandMonitor& monitor_;
  kubernetes::Api api_;
  Election election_;
  // What was last logged, so that a lasting state takes one line.
  bool elected_ = false;
  std::map<std::string, std::string> obstacles_;

  std::jthread thread_;
};

}  // namespace steadyhand::planner
