#include "clients/cli/batch/submitter.h"

#include "clients/cli/batch/survey.h"
#include "clients/cli/busy.h"
#include "services/lib/base/reasons.h"

namespace steadyhand::cli::batch {
namespace {

constexpr char kKeepsValues[] = "KEEPS_VALUES";

// Unlike `Planner::Call`, this leaves the wait for a full queue to the caller, who has sessions to
// look after meanwhile.
template <typename Request>
absl::Status Queue(const Submitter& submitter,
                   grpc::Status (Planner::Stub::*method)(grpc::ClientContext*, const Request&,
                                                         v1::Session*),
                   const Request& request) {
  absl::Status status;
  RETURN_IF_ERROR(Retry(submitter.planner.peer(), submitter.patience, [&] {
    status = rpc::Call(submitter.planner.stub(), method, request).status();
    return IsTransient(status) || IsBusy(status) ? status : absl::OkStatus();
  }));
  return status;
}

absl::Status QueueFirst(const Submitter& submitter, const Row& row) {
  v1::CreateSessionRequest request;
  *request.mutable_spec() = SpecOf(row, submitter.job, submitter.batch);
  request.set_request_id(row.request_id);
  return Queue(submitter, &Planner::Stub::CreateSession, request);
}

absl::Status QueueRetry(const Submitter& submitter, const Row& row) {
  v1::RetrySessionRequest request;
  request.set_name(row.standing.session.name());
  request.set_request_id("batch-retry-" + request.name());
  v1::SpecEdit& edit = *request.mutable_edit();
  *edit.mutable_changes() = SpecOf(row, submitter.job, submitter.batch);
  if (!edit.changes().has_routine()) {
    // The retry is the row and the spec as they read now, and keeps nothing of the first.
    const google::protobuf::Descriptor& spec = *v1::SessionSpec::descriptor();
    for (int i = 0; i < spec.field_count(); ++i) edit.add_clear(spec.field(i)->name());
  } else if (row.standing.digest == row.digest) {
    edit.mutable_changes()->clear_routine();
  } else {
    return WithReason(
        absl::FailedPreconditionError(
            "A retry keeps its routine's values. Run the edited row in another batch."),
        kKeepsValues);
  }
  return Queue(submitter, &Planner::Stub::RetrySession, request);
}

}  // namespace

absl::StatusOr<Standing> Submitter::Submit(const Row& row) const {
  const bool is_first = row.standing.outcome == Outcome::kNotSubmitted;
  absl::Status status = is_first ? QueueFirst(*this, row) : QueueRetry(*this, row);
  const std::string reason = ReasonOf(status);
  // Or somebody else was quicker.
  if (status.ok() || reason == reasons::kRequestIdReused || reason == reasons::kAlreadyRetried ||
      reason == reasons::kSessionNotFound) {
    return LookUp(planner, row, patience);
  }
  if (reason != reasons::kBusinessKeyTaken && reason != reasons::kAlreadyCommitted &&
      reason != kKeepsValues) {
    return status;
  }
  Standing standing = row.standing;
  if (is_first) standing.outcome = Outcome::kRefused;
  standing.message = std::string(status.message());
  return standing;
}

}  // namespace steadyhand::cli::batch
