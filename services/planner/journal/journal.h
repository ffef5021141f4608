#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/rpc/credentials.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::planner {

// The recorders' Journal service, whose proto describes each call. It keeps gRPC out of the rest
// of the planner, and decides how long each call may take. Thread-safe.
class Journal {
 public:
  explicit Journal(const std::string& address, const rpc::Credentials& credentials = {});
  ~Journal();

  // For callers: these bridge the loss of one recorder, and fail once all stay away.
  absl::StatusOr<v1::RequestAnswer> Submit(const wire::SubmitRequest& request);
  absl::StatusOr<v1::RequestAnswer> FindAnswer(const wire::FindAnswerRequest& request);
  absl::StatusOr<v1::Session> ReadSession(const wire::SessionKey& session);
  absl::StatusOr<v1::Routine> ReadRoutine(const std::string& tenant, const std::string& name,
                                          int version);
  absl::StatusOr<v1::ListBrakesResponse> ReadBrakes(const std::string& tenant);
  absl::StatusOr<wire::CountQueuedResponse> CountQueued(const std::string& tenant);
  absl::Status WriteBlob(const wire::WriteBlobRequest& request);
  absl::StatusOr<wire::Blob> ReadBlob(const wire::ReadBlobRequest& request);
  absl::StatusOr<wire::ReadLogResponse> ReadLog(const wire::SessionKey& session, int64_t after);
  absl::StatusOr<v1::ApiKey> FindKey(const std::string& sha256);

  // For running sessions, which pause while the record is away: these try until `stop`.
  absl::StatusOr<wire::ReadLogResponse> ReadLog(const wire::SessionKey& session, int64_t after,
                                                const std::stop_token& stop);
  absl::StatusOr<wire::Blob> ReadBlob(const wire::ReadBlobRequest& request,
                                      const std::stop_token& stop);
  absl::StatusOr<wire::ReadInboxResponse> ReadInbox(const wire::SessionKey& session,
                                                    const std::stop_token& stop);
  absl::Status WriteBlob(const wire::WriteBlobRequest& request, const std::stop_token& stop);
  absl::StatusOr<int64_t> ReadSpending(const std::string& tenant, const std::stop_token& stop);
  absl::Status Append(const wire::AppendRequest& request, const std::stop_token& stop);

  // For work that comes round again by itself: these try once.
  absl::StatusOr<wire::ClaimSessionsResponse> ClaimSessions(
      const wire::ClaimSessionsRequest& request);
  absl::StatusOr<wire::RenewClaimsResponse> RenewClaims(const wire::RenewClaimsRequest& request,
                                                        absl::Duration timeout);
  absl::Status AppendOnce(const wire::AppendRequest& request);
  absl::Status YieldClaim(const wire::YieldClaimRequest& request);
  absl::StatusOr<wire::ClaimDeliveriesResponse> ClaimDeliveries(
      const wire::ClaimDeliveriesRequest& request);
  absl::Status SettleDelivery(const wire::SettleDeliveryRequest& request);
  absl::StatusOr<wire::CountQueuedResponse> CountQueued(const wire::CountQueuedRequest& request,
                                                        const std::stop_token& stop);

  // Passes on notices until `stop`, reconnecting as it must.
  void WatchNotices(absl::FunctionRef<void(const wire::Notice&)> on_notice,
                    const std::stop_token& stop);

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace steadyhand::planner
