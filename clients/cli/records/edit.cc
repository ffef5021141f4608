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
  maker.keeps_secrets_ = !flags.secrets.empty() && std::ranges::count(clear, "secrets") == 0;
  maker.sets_model_ = !flags.model.empty();
  if (maker.sets_model_) {
    // These were filled in to suit the first model.
    for (const char* path :
         {"model.thinking", "model.thinking_budget_tokens", "model.max_output_tokens"}) {
      maker.edit_.add_clear(path);
    }
  }
  return maker;
}

absl::Status EditMaker::Fit(const v1::Session& first) {
  constexpr char kFallback[] = "model.fallback_id";
  if (sets_model_ && first.spec().model().fallback_id() == edit_.changes().model().id() &&
      std::ranges::count(edit_.clear(), kFallback) == 0) {
    edit_.add_clear(kFallback);
  }
  if (keeps_goal_) RETURN_IF_ERROR(KeepGoal(first));
  return keeps_secrets_ ? KeepSecrets(first) : absl::OkStatus();
}

absl::Status EditMaker::KeepGoal(const v1::Session& first) {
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

absl::Status EditMaker::KeepSecrets(const v1::Session& first) {
  v1::SessionSpec declared;
  *declared.mutable_secrets() = first.spec().secrets();
  const std::string serialized = declared.SerializeAsString();
  if (declared_secrets_) {
    if (*declared_secrets_ == serialized) return absl::OkStatus();
    return absl::InvalidArgumentError(
        first.name() +
        " declares other secrets than the newest that matches, so one --secret cannot serve both. "
        "Narrow the filter. Nothing was done");
  }
  declared_secrets_ = serialized;
  auto& secrets = *declared.mutable_secrets();
  for (const v1::Secret& given : edit_.changes().secrets()) {
    const auto same = std::find_if(secrets.begin(), secrets.end(), [&](const v1::Secret& secret) {
      return secret.name() == given.name();
    });
    (same == secrets.end() ? *secrets.Add() : *same).MergeFrom(given);
  }
  *edit_.mutable_changes()->mutable_secrets() = secrets;
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
