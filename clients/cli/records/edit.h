#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/spec.h"
#include "steadyhand/v1/review.pb.h"

namespace steadyhand::cli {

// Makes a retry's edit from flags. The API replaces a list whole, so a flag that changes a part of
// one needs the rest from the sessions to be retried, or it would drop checks and restrictions.
class EditMaker {
 public:
  static absl::StatusOr<EditMaker> Read(const SpecFlags& flags,
                                        const std::vector<std::string>& clear);

  bool NeedsSessions() const { return keeps_goal_ || keeps_secrets_ || sets_model_; }
  // Takes each session to be retried. Fails if one edit cannot serve them all.
  absl::Status Fit(const v1::Session& first);

  const v1::SpecEdit& edit() const { return edit_; }

 private:
  EditMaker() = default;

  absl::Status KeepGoal(const v1::Session& first);
  absl::Status KeepSecrets(const v1::Session& first);

  v1::SpecEdit edit_;
  bool keeps_goal_ = false;
  bool keeps_secrets_ = false;
  bool sets_model_ = false;
  // Those of the first session, serialized.
  std::optional<std::string> declared_secrets_;
};

}  // namespace steadyhand::cli
