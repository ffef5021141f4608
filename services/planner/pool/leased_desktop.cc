#include "services/planner/pool/leased_desktop.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/limits.h"

namespace steadyhand::planner {

absl::Status LeasedDesktop::Persist(absl::FunctionRef<absl::Status()> call, absl::Duration patience,
                                    const std::stop_token& stop) {
  while (true) {
    const absl::Time start = SteadyNow();
    absl::Status status = call();
    if (!IsTransient(status) && !absl::IsCancelled(status)) {
      silence_ = absl::ZeroDuration();
      return status;
    }
    const bool stopped = absl::IsCancelled(status) || !Pause(rpc::kRetryPause, stop);
    // Time in which this planner itself was frozen does not count against the executor.
    silence_ += std::min(SteadyNow() - start, rpc::kCallTimeout);
    if (stopped) return absl::CancelledError("stopped");
    if (silence_ >= patience) {
      return absl::UnavailableError(absl::StrCat("the executor at ", link_->address(),
                                                 " does not answer: ", status.message()));
    }
  }
}

absl::Status LeasedDesktop::Confirm(const std::stop_token& stop) {
  return Persist([&] { return link_->Renew(lease_, stop); }, patience_, stop);
}

absl::StatusOr<wire::BatchReport> LeasedDesktop::Perform(wire::PerformRequest request,
                                                         absl::Duration timeout,
                                                         const std::stop_token& stop) {
  *request.mutable_lease() = lease_;
  const absl::Time deadline = SteadyNow() + timeout;
  while (SteadyNow() < deadline) {
    absl::StatusOr<wire::BatchReport> report =
        link_->Perform(request, deadline - SteadyNow(), stop);
    if (report.ok()) silence_ = absl::ZeroDuration();
    if (!IsTransient(report.status())) return report;
    if (SteadyNow() >= deadline) break;
    if (!Pause(rpc::kRetryPause, stop)) return absl::CancelledError("stopped");
    RETURN_IF_ERROR(Confirm(stop));
  }
  return absl::DeadlineExceededError("the batch did not finish in time");
}

absl::StatusOr<wire::BatchReport> LeasedDesktop::Fence(bool patiently,
                                                       const std::stop_token& stop) {
  absl::StatusOr<wire::BatchReport> report;
  const auto fence = [&] {
    report = link_->Fence(lease_, stop);
    return report.status();
  };
  RETURN_IF_ERROR(Persist(fence, patiently ? patience_ : absl::ZeroDuration(), stop));
  return report;
}

}  // namespace steadyhand::planner
