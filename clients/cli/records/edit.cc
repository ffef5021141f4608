#include "clients/cli/records/edit.h"

#include <algorithm>

#include "services/lib/base/status.h"

namespace steadyhand::cli {

absl::StatusOr<EditMaker> EditMaker::Read(const SpecFlags& flags,
                                          const std::vector<std::string>& clear) {
  EditMaker maker;
  ASSIGN_OR_RETURN(*maker.edit_.mutable_changes(), ReadSpec(flags));
  if (!flags.task.empty() && maker.edit_.changes().goals().empty()) {
    return absl::InvalidArgumentError("--task is blank");
  }
  maker.edit_.mutable_clear()->Add(clear.begin(), clear.end());
  maker.keeps_goal_ = !flags.task.empty() && std::ranges::count(clear, "goals") == 0;
  return maker;
}

absl::Status EditMaker::Fit(const v1::Session& first) {
  if (!keeps_goal_) return absl::OkStatus();
  if (first.spec().goals_size() > 1) {
    return absl::InvalidArgumentError(
        first.name() +
        " has several goals. Give the new ones by -f, or add --clear goals to have only --task");
  }
  if (first.spec().goals().empty()) return absl::OkStatus();
  v1::Goal goal = first.spec().goals(0);
  goal.set_task(edit_.changes().goals(0).task());
  *edit_.mutable_changes()->mutable_goals(0) = std::move(goal);
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
