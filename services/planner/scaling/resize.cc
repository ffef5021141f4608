#include "services/planner/scaling/resize.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"

namespace steadyhand::planner {

absl::StatusOr<std::string> Resize(kubernetes::Api& api, const Election& election,
                                   const wire::PoolConfig& pool, const Demand& demand,
                                   absl::FunctionRef<ExecutorStatuses()> executors,
                                   const std::stop_token& stop) {
  const std::string& deployment = pool.scaling().deployment();
  ASSIGN_OR_RETURN(const kubernetes::Scale scale, kubernetes::GetScale(api, deployment, stop));
  const int wanted = ChooseScale(pool.scaling(), scale.replicas, demand, election.TimeInOffice());
  if (wanted < scale.replicas) {
    ASSIGN_OR_RETURN(const auto pods, kubernetes::ListPods(api, scale.selector, stop));
    const auto costs = CostsToSet(pods, executors());
    if (!costs.ok()) return std::string(costs.status().message());
    for (const auto& [pod, cost] : *costs) {
      // The costs set so far stay, so the next round goes on from here.
      if (!election.InOffice()) break;
      RETURN_IF_ERROR(kubernetes::SetDeletionCost(api, pod, cost, stop));
    }
  }
  if (wanted == scale.replicas || !election.InOffice()) return "";
  RETURN_IF_ERROR(kubernetes::SetScale(api, deployment, wanted, stop));
  LogInfo("scaled a pool", {{"pool", pool.name()},
                            {"from", absl::StrCat(scale.replicas)},
                            {"to", absl::StrCat(wanted)}});
  return "";
}

}  // namespace steadyhand::planner
