#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "services/lib/base/wait.h"
#include "services/planner/journal/journal.h"
#include "services/planner/pool/pools.h"
#include "services/planner/scaling/rules.h"

namespace steadyhand::planner {

// Works out every pool's demand each second, and keeps the gauges of pools and queues. Thread-safe.
class DemandMonitor {
 public:
  static constexpr absl::Duration kInterval = absl::Seconds(1);

  DemandMonitor(const wire::PlannerConfig& config, Journal& journal, const Pools& pools);

  // Nothing while the recorders are away.
  std::optional<Demand> Latest(const std::string& pool) const;
  ExecutorStatuses ExecutorsOf(const std::string& pool) const;
  // Returns after the next reading, or when that is overdue. For one thread only.
  void AwaitReading(const std::stop_token& stop) { read_.Await(1.5 * kInterval, stop); }

 private:
  void Read(const std::stop_token& stop);

  const wire::PlannerConfig& config_;
  Journal& journal_;
  const Pools& pools_;
  std::map<std::string, DemandHistory> histories_;
  Doorbell read_;

  mutable std::mutex mutex_;
  std::map<std::string, Demand> latest_;

  std::jthread reader_;
};

}  // namespace steadyhand::planner
