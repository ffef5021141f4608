#pragma once

#include <memory>
#include <stop_token>

#include <absl/functional/function_ref.h>

#include "services/planner/pool/executor_link.h"

namespace steadyhand::planner {

// A committed lease, whose calls ride out an executor that is briefly unreachable.
//
// They fail with CANCELLED after a stop request, and with DEADLINE_EXCEEDED when their own timeout
// passes. Any other error is final for the lease: the executor refused, or stayed away for longer
// than `patience`.
class LeasedDesktop {
 public:
  LeasedDesktop(std::shared_ptr<ExecutorLink> link, wire::Lease lease, absl::Duration patience)
      : link_(std::move(link)), lease_(std::move(lease)), patience_(patience) {}

  // Returns once the executor has accepted the lease under this epoch.
  absl::Status Confirm(const std::stop_token& stop);
  // Asks until the batch's report arrives. The executor runs it at most once.
  absl::StatusOr<wire::BatchReport> Perform(wire::PerformRequest request, absl::Duration timeout,
                                            const std::stop_token& stop);
  // Tries just once unless `patiently`.
  absl::StatusOr<wire::BatchReport> Fence(bool patiently, const std::stop_token& stop);

  void RenewInBackground() const { link_->RenewInBackground(lease_); }
  absl::Status Release(const wire::SessionKey& session) {
    return link_->Release(session, lease_.token());
  }

 private:
  absl::Status Persist(absl::FunctionRef<absl::Status()> call, absl::Duration patience,
                       const std::stop_token& stop);

  const std::shared_ptr<ExecutorLink> link_;
  const wire::Lease lease_;
  const absl::Duration patience_;
  // Since its last answer. It outlasts a call, or each interruption would renew the patience.
  absl::Duration silence_;
};

}  // namespace steadyhand::planner
