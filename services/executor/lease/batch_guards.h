#pragma once

#include <optional>
#include <stop_token>

#include "services/executor/lease/workstation.h"
#include "services/lib/policy/policy.h"
#include "steadyhand/internal/v1/executor.pb.h"

namespace steadyhand::executor {

// Keeps valid actions from a desktop: those of a batch that a policy forbids, and a first input
// that was chosen on a screen that has since changed. Not thread-safe.
class BatchGuards {
 public:
  explicit BatchGuards(Workstation& workstation) : workstation_(workstation) {}

  // Call just before the action at `index`, and send nothing more of the batch after a refusal.
  std::optional<Performed> Refuse(const wire::PerformRequest& request, int index,
                                  const std::stop_token& stop);

  // Call after each action.
  void Note(const v1::Action& action, const v1::ActionResult& result);

 private:
  std::optional<Performed> RefuseByPolicy(const wire::PerformRequest& request);

  Workstation& workstation_;
  policy::Context context_;
};

}  // namespace steadyhand::executor
