#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/kubernetes/api.h"

// The few objects that the scaler reads and writes.
namespace steadyhand::kubernetes {

struct Lease {
  // Empty if it is free.
  std::string holder;
  // Changes with every write.
  std::string version;
  // The whole object, so that an update keeps what others have put there.
  std::string json;
};

struct Scale {
  int replicas = 0;
  // Picks the Deployment's pods.
  std::string selector;
};

struct Pod {
  std::string name;
  // One for each address family.
  std::vector<std::string> ips;
  bool ready = false;
  int deletion_cost = 0;
};

absl::StatusOr<Lease> GetLease(Api& api, const std::string& name, const std::stop_token& stop);
// An empty `holder` frees it. ABORTED if it has changed since it was read.
absl::Status UpdateLease(Api& api, const std::string& name, const Lease& read,
                         const std::string& holder, absl::Duration duration,
                         const std::stop_token& stop);

absl::StatusOr<Scale> GetScale(Api& api, const std::string& deployment,
                               const std::stop_token& stop);
absl::Status SetScale(Api& api, const std::string& deployment, int replicas,
                      const std::stop_token& stop);

// Leaves out the pods that are already being deleted.
absl::StatusOr<std::vector<Pod>> ListPods(Api& api, const std::string& selector,
                                          const std::stop_token& stop);
// When a Deployment shrinks, its cheapest ready pods go first.
absl::Status SetDeletionCost(Api& api, const std::string& pod, int cost,
                             const std::stop_token& stop);

}  // namespace steadyhand::kubernetes
