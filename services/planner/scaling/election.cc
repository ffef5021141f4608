#include "services/planner/scaling/election.h"

#include <utility>

#include "services/lib/base/status.h"
#include "services/planner/kubernetes/cluster.h"

namespace steadyhand::planner {
namespace {

// The rest of the Lease's duration covers the timeout of a request that is under way.
constexpr absl::Duration kTerm = absl::Seconds(10);

}  // namespace

Election::Election(kubernetes::Api& api, std::string lease, Clock clock)
    : api_(api), lease_(std::move(lease)), clock_(std::move(clock)) {}

absl::Status Election::Stand(const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const kubernetes::Lease lease, kubernetes::GetLease(api_, lease_, stop));
  const absl::Time now = clock_();
  if (std::exchange(seen_version_, lease.version) != lease.version) last_change_ = now;
  may_hold_ = lease.holder == api_.pod_name();
  if (!may_hold_) {
    term_end_ = absl::InfinitePast();
    if (!lease.holder.empty() && now - last_change_ < kLeaseDuration) return absl::OkStatus();
  }
  may_hold_ = true;
  absl::Status written =
      kubernetes::UpdateLease(api_, lease_, lease, api_.pod_name(), kLeaseDuration, stop);
  if (absl::IsAborted(written)) return absl::OkStatus();
  if (!written.ok()) return written;
  if (now >= term_end_) elected_ = now;
  term_end_ = now + kTerm;
  return absl::OkStatus();
}

absl::Status Election::Resign() {
  term_end_ = absl::InfinitePast();
  if (!std::exchange(may_hold_, false)) return absl::OkStatus();
  const auto release = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const kubernetes::Lease lease, kubernetes::GetLease(api_, lease_, {}));
    if (lease.holder != api_.pod_name()) return absl::OkStatus();
    return kubernetes::UpdateLease(api_, lease_, lease, "", kLeaseDuration, {});
  };
  const absl::Status status = release();
  // A renewal that was interrupted can land between the read and the write.
  return absl::IsAborted(status) ? release() : status;
}

}  // namespace steadyhand::planner
