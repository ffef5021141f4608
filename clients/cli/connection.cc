#include "clients/cli/connection.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/busy.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli {

absl::Status Retry(absl::string_view peer, const Patience& patience,
                   absl::FunctionRef<absl::Status()> attempt) {
  const absl::Time deadline = SteadyNow() + patience.time;
  bool may_have_arrived = false;
  while (true) {
    absl::Status status = attempt();
    const std::optional<absl::Duration> delay = RetryDelayOf(status);
    if (absl::IsUnimplemented(status)) return Annotate(status, absl::StrCat("there is no ", peer));
    if (!IsTransient(status) && !delay) return status;
    may_have_arrived = may_have_arrived || IsTransient(status);
    const absl::Duration pause = delay.value_or(rpc::kRetryPause);
    if (SteadyNow() + pause > deadline || !Pause(pause, patience.stop)) {
      if (!IsTransient(status) && !(IsBusy(status) && may_have_arrived)) return status;
      return absl::UnavailableError(absl::StrCat("cannot reach ", peer, ": ", status.message()));
    }
  }
}

}  // namespace steadyhand::cli
