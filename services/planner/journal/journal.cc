#include "services/planner/journal/journal.h"

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/client.h"
#include "services/planner/journal/append_groups.h"
#include "steadyhand/internal/v1/journal.grpc.pb.h"

namespace steadyhand::planner {
namespace {

using Stub = wire::Journal::Stub;

constexpr absl::Duration kForACaller = rpc::kBriefTimeout;
constexpr absl::Duration kUntilStopped = absl::InfiniteDuration();

// The name of the session that a request concerns. Empty if there is none.
template <typename Request>
std::string SessionOf(const Request& request) {
  if constexpr (std::is_same_v<Request, wire::SessionKey>) {
    return request.name();
  } else if constexpr (requires { request.session().name(); }) {
    return request.session().name();
  } else if constexpr (requires { request.claim(); }) {
    return request.claim().session().name();
  } else {
    return "";
  }
}

// Every call is safe to repeat, so a transient error is tried again until `patience` is used up.
template <typename Method, typename Request>
auto Persist(Stub& stub, Method method, const Request& request, absl::Duration patience,
             const std::stop_token& stop = {}) {
  const absl::Time give_up = SteadyNow() + patience;
  for (bool first = true;; first = false) {
    auto response = rpc::Call(stub, method, request, {.stop = stop});
    if (!IsTransient(response.status())) return response;
    if (first && !stop.stop_requested()) {
      LogWarning("waiting for the record",
                 {{"session", SessionOf(request)}, {"error", response.status().message()}});
    }
    if (!Pause(rpc::kRetryPause, stop)) return decltype(response)(absl::CancelledError("stopped"));
    if (SteadyNow() >= give_up) {
      return decltype(response)(absl::UnavailableError("the recorder or its database is away: " +
                                                       std::string(response.status().message())));
    }
  }
}

wire::ReadLogRequest LogRequest(const wire::SessionKey& session, int64_t after) {
  wire::ReadLogRequest request;
  *request.mutable_session() = session;
  request.set_after_sequence(after);
  return request;
}

}  // namespace

struct Journal::Connection {
  Stub stub;
  AppendGroups groups;
};

Journal::Journal(const std::string& address, const rpc::Credentials& credentials)
    : connection_(new Connection{Stub(rpc::Dial(address, credentials))}) {}

Journal::~Journal() = default;

absl::StatusOr<v1::RequestAnswer> Journal::Submit(const wire::SubmitRequest& request) {
  return Persist(connection_->stub, &Stub::Submit, request, kForACaller);
}

absl::StatusOr<v1::RequestAnswer> Journal::FindAnswer(const wire::FindAnswerRequest& request) {
  return Persist(connection_->stub, &Stub::FindAnswer, request, kForACaller);
}

absl::StatusOr<v1::Session> Journal::ReadSession(const wire::SessionKey& session) {
  return Persist(connection_->stub, &Stub::ReadSession, session, kForACaller);
}

absl::StatusOr<v1::Routine> Journal::ReadRoutine(const std::string& tenant, const std::string& name,
                                                 int version) {
  wire::ReadRoutineRequest request;
  request.set_tenant(tenant);
  request.mutable_routine()->set_name(name);
  request.mutable_routine()->set_version(version);
  return Persist(connection_->stub, &Stub::ReadRoutine, request, kForACaller);
}

absl::StatusOr<v1::ListBrakesResponse> Journal::ReadBrakes(const std::string& tenant) {
  wire::ReadBrakesRequest request;
  request.set_tenant(tenant);
  return Persist(connection_->stub, &Stub::ReadBrakes, request, kForACaller);
}

absl::StatusOr<wire::CountQueuedResponse> Journal::CountQueued(const std::string& tenant) {
  wire::CountQueuedRequest request;
  request.set_tenant(tenant);
  return Persist(connection_->stub, &Stub::CountQueued, request, kForACaller);
}

absl::StatusOr<v1::ApiKey> Journal::FindKey(const std::string& sha256) {
  wire::FindKeyRequest request;
  request.set_sha256(sha256);
  return Persist(connection_->stub, &Stub::FindKey, request, kForACaller);
}

absl::StatusOr<wire::ReadLogResponse> Journal::ReadLog(const wire::SessionKey& session,
                                                       int64_t after) {
  return Persist(connection_->stub, &Stub::ReadLog, LogRequest(session, after), kForACaller);
}

absl::StatusOr<wire::ReadLogResponse> Journal::ReadLog(const wire::SessionKey& session,
                                                       int64_t after, const std::stop_token& stop) {
  return Persist(connection_->stub, &Stub::ReadLog, LogRequest(session, after), kUntilStopped,
                 stop);
}

absl::StatusOr<wire::Blob> Journal::ReadBlob(const wire::ReadBlobRequest& request,
                                             const std::stop_token& stop) {
  return Persist(connection_->stub, &Stub::ReadBlob, request, kUntilStopped, stop);
}

absl::StatusOr<wire::ReadInboxResponse> Journal::ReadInbox(const wire::SessionKey& session,
                                                           const std::stop_token& stop) {
  return Persist(connection_->stub, &Stub::ReadInbox, session, kUntilStopped, stop);
}

absl::StatusOr<wire::Blob> Journal::ReadBlob(const wire::ReadBlobRequest& request) {
  return Persist(connection_->stub, &Stub::ReadBlob, request, kForACaller);
}

absl::Status Journal::WriteBlob(const wire::WriteBlobRequest& request) {
  return Persist(connection_->stub, &Stub::WriteBlob, request, kForACaller).status();
}

absl::Status Journal::WriteBlob(const wire::WriteBlobRequest& request,
                                const std::stop_token& stop) {
  return Persist(connection_->stub, &Stub::WriteBlob, request, kUntilStopped, stop).status();
}

absl::StatusOr<int64_t> Journal::ReadSpending(const std::string& tenant,
                                              const std::stop_token& stop) {
  wire::ReadSpendingRequest request;
  request.set_tenant(tenant);
  ASSIGN_OR_RETURN(const wire::ReadSpendingResponse spending,
                   Persist(connection_->stub, &Stub::ReadSpending, request, kUntilStopped, stop));
  return spending.cost_micros();
}

absl::Status Journal::Append(const wire::AppendRequest& request, const std::stop_token& stop) {
  Stub& stub = connection_->stub;
  const auto alone = [&] {
    return Persist(stub, &Stub::Append, request, kUntilStopped, stop).status();
  };
  const auto together = [&](const wire::AppendTogetherRequest& group) {
    return rpc::Call(stub, &Stub::AppendTogether, group,
                     {.timeout = rpc::kBriefTimeout, .stop = stop});
  };
  return connection_->groups.Append(request, alone, together, stop);
}

absl::StatusOr<wire::ClaimSessionsResponse> Journal::ClaimSessions(
    const wire::ClaimSessionsRequest& request) {
  return rpc::Call(connection_->stub, &Stub::ClaimSessions, request,
                   {.timeout = rpc::kBriefTimeout});
}

absl::StatusOr<wire::RenewClaimsResponse> Journal::RenewClaims(
    const wire::RenewClaimsRequest& request, absl::Duration timeout) {
  return rpc::Call(connection_->stub, &Stub::RenewClaims, request, {.timeout = timeout});
}

absl::Status Journal::AppendOnce(const wire::AppendRequest& request) {
  // A hand-over waits for it.
  constexpr absl::Duration kTimeout = absl::Milliseconds(300);
  return rpc::Call(connection_->stub, &Stub::Append, request, {.timeout = kTimeout}).status();
}

absl::Status Journal::YieldClaim(const wire::YieldClaimRequest& request) {
  return rpc::Call(connection_->stub, &Stub::YieldClaim, request, {.timeout = rpc::kBriefTimeout})
      .status();
}

absl::StatusOr<wire::CountQueuedResponse> Journal::CountQueued(
    const wire::CountQueuedRequest& request, const std::stop_token& stop) {
  return rpc::Call(connection_->stub, &Stub::CountQueued, request,
                   {.timeout = rpc::kBriefTimeout, .stop = stop});
}

absl::StatusOr<wire::ClaimDeliveriesResponse> Journal::ClaimDeliveries(
    const wire::ClaimDeliveriesRequest& request) {
  return rpc::Call(connection_->stub, &Stub::ClaimDeliveries, request,
                   {.timeout = rpc::kBriefTimeout});
}

absl::Status Journal::SettleDelivery(const wire::SettleDeliveryRequest& request) {
  return rpc::Call(connection_->stub, &Stub::SettleDelivery, request,
                   {.timeout = rpc::kBriefTimeout})
      .status();
}

void Journal::WatchNotices(absl::FunctionRef<void(const wire::Notice&)> on_notice,
                           const std::stop_token& stop) {
  do {
    rpc::Stream(connection_->stub, &Stub::WatchNotices, wire::WatchNoticesRequest(), on_notice,
                {.timeout = absl::InfiniteDuration(), .stop = stop})
        .IgnoreError();
  } while (Pause(rpc::kRetryPause, stop));
}

}  // namespace steadyhand::planner
