#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "services/executor/lease/workstation.h"
#include "services/lib/policy/policy.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// Keeps valid actions from a desktop: those of a batch that a policy forbids, and a first input
// that was chosen on a screen that has since changed. Not thread-safe.
class BatchGuards {
 public:
  explicit BatchGuards(Workstation& workstation) : workstation_(workstation) {}

  // Call before a batch, and send nothing of it after a refusal.
  std::optional<Performed> RefuseBatch(const wire::PerformRequest& request);

  // Call just before the action at `index`, which `resolved` is with points for its cells and
  // texts. Send nothing more of the batch after a refusal.
  std::optional<Performed> Refuse(const wire::PerformRequest& request, int index,
                                  const v1::Action& resolved, const std::stop_token& stop);

  // The result of a preview of these actions, which have been resolved.
  Performed Preview(const wire::PerformRequest& request, std::vector<v1::Action> resolved);

  // Call after each action.
  void Note(const v1::Action& action, const v1::ActionResult& result);

 private:
  policy::Context CurrentContext();
  std::optional<Performed> RefusePlace(const wire::PerformRequest& request,
                                       const v1::Action& resolved);

  Workstation& workstation_;
  policy::Context context_;
};

}  // namespace steadyhand::executor
