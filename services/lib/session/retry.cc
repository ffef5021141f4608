#include "services/lib/session/retry.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"

namespace steadyhand {

absl::Status CheckRetry(const v1::Session& first, const v1::SessionSpec& spec) {
  const auto refuse = [&](absl::string_view reason, absl::string_view why) {
    return WithReason(absl::FailedPreconditionError(
                          absl::StrCat(first.name(), " ", why, ". Nothing was created")),
                      reason);
  };
  if (first.spec().mode() == v1::MODE_DIRECT || first.spec().mode() == v1::MODE_PREDICT) {
    return refuse(reasons::kWrongMode, "was driven by its caller, who would have to open another");
  }
  if (!HasEnded(first)) return refuse(reasons::kSessionNotEnded, "has not ended");
  if (first.state() == v1::SESSION_STATE_SUCCEEDED) {
    return refuse(reasons::kSessionSucceeded, "succeeded");
  }
  if (!first.retried_by().empty()) {
    return refuse(reasons::kAlreadyRetried, "has been retried as " + first.retried_by());
  }
  if (IsInDoubt(first)) {
    return refuse(reasons::kSessionInDoubt,
                  "may or may not have taken effect. Find out which, and resolve it first");
  }
  if (CommitOf(first) == v1::COMMIT_COMMITTED &&
      std::ranges::any_of(spec.goals(), &v1::Goal::commits)) {
    return refuse(reasons::kAlreadyCommitted,
                  "has taken effect, so its retry can have only goals that do not commit");
  }
  return absl::OkStatus();
}

}  // namespace steadyhand
