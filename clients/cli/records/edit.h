#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/spec.h"
#include "steadyhand/v1/review.pb.h"

namespace steadyhand::cli {

// Makes a retry's edit from flags. The API replaces a list whole, so --task needs the rest of
// the goal from the session to be retried, or it would drop its checks.
class EditMaker {
 public:
  static absl::StatusOr<EditMaker> Read(const SpecFlags& flags,
                                        const std::vector<std::string>& clear);

  bool NeedsSession() const { return keeps_goal_; }
  // Takes the session to be retried.
  absl::Status Fit(const v1::Session& first);

  const v1::SpecEdit& edit() const { return edit_; }

 private:
  EditMaker() = default;

  v1::SpecEdit edit_;
  bool keeps_goal_ = false;
};

}  // namespace steadyhand::cli
