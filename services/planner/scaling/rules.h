#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/session/wire.h"
#include "services/planner/kubernetes/cluster.h"
#include "steadyhand/internal/v1/config.pb.h"
#include "steadyhand/internal/v1/executor.pb.h"

// How large a pool should be. Pure: nothing here does I/O or reads a clock.
namespace steadyhand::planner {

// One pool's executors, by IP:PORT.
using ExecutorStatuses = std::map<std::string, wire::ExecutorStatus>;

// The executors that a pool needs. `admitted` and `startable` are as in `CountQueuedResponse`.
int DemandOf(const wire::PoolScaling& scaling, int64_t admitted, int64_t startable,
             const ExecutorStatuses& executors);

struct Demand {
  int current = 0;
  // The highest within the scale-down delay. Nothing until it has been followed for that long.
  std::optional<int> peak;
};

// Follows one pool's demand. After a gap in the readings, begin a new one.
class DemandHistory {
 public:
  explicit DemandHistory(absl::Duration delay) : delay_(delay) {}

  Demand Add(absl::Time now, int demand);

 private:
  struct Level {
    int demand;
    // When a lower reading followed it.
    absl::Time end;
  };

  absl::Duration delay_;
  absl::Time start_ = absl::InfiniteFuture();
  // Ever later and lower, so there is at most one for each value.
  std::deque<Level> levels_;
};

// The scale to set. `in_office` is how long this planner has been the elected one.
int ChooseScale(const wire::PoolScaling& scaling, int scale, const Demand& demand,
                absl::Duration in_office);

// The deletion costs to change, by pod, so that idle pods go first. FAILED_PRECONDITION if a ready
// pod might be either.
absl::StatusOr<std::map<std::string, int>> CostsToSet(const std::vector<kubernetes::Pod>& pods,
                                                      const ExecutorStatuses& executors);

}  // namespace steadyhand::planner
