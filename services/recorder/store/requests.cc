#include "services/recorder/store/requests.h"

#include <string>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/recorder/store/brakes.h"
#include "services/recorder/store/inbox.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/queue.h"
#include "services/recorder/store/retries.h"
#include "services/recorder/store/routines.h"
#include "services/recorder/store/standby.h"

namespace steadyhand::recorder {
namespace {

// A twin on another recorder waits here until the first has committed or given up.
constexpr char kReserve[] = R"sql(
  INSERT INTO requests (tenant, request_id, digest) VALUES ($1, $2, $3)
  ON CONFLICT DO NOTHING RETURNING true)sql";

constexpr char kRecordAnswer[] = R"sql(
  UPDATE requests SET answer = $3, session_name = nullif($4, ''), creates = $5
  WHERE tenant = $1 AND request_id = $2)sql";

absl::Status CheckRequest(const std::string& tenant, const std::string& request_id) {
  if (request_id.empty() || request_id.size() > 128) {
    return absl::InvalidArgumentError("a request id has 1 to 128 bytes");
  }
  return CheckTenant(tenant);
}

// Any digest will do if `digest` is null.
absl::StatusOr<v1::RequestAnswer> ReadAnswer(sql::Connection& db, const std::string& tenant,
                                             const std::string& request_id,
                                             const std::string* digest) {
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query("SELECT digest, answer FROM requests WHERE tenant = $1 AND request_id = $2",
               {tenant, request_id}));
  if (rows.empty()) {
    return WithReason(absl::NotFoundError("request " + Quote(request_id) + " has had no effect"),
                      reasons::kRequestNotFound);
  }
  if (digest != nullptr && *digest != rows[0].String("digest")) {
    return WithReason(absl::AlreadyExistsError("the id " + Quote(request_id) +
                                               " was used for another request. Nothing was done"),
                      reasons::kRequestIdReused);
  }
  RETURN_IF_ERROR(AwaitStandby(db));
  v1::RequestAnswer answer;
  RETURN_IF_ERROR(ParseStored(rows[0].String("answer"), answer));
  return answer;
}

// Empty if it holds none.
const v1::Session& SessionIn(const v1::RequestAnswer& answer) {
  if (answer.has_respond()) return answer.respond();
  if (answer.has_resolve_session()) return answer.resolve_session();
  if (answer.has_turn()) return answer.turn();
  if (answer.has_controls()) return answer.controls();
  if (answer.has_send_message()) return answer.send_message();
  return answer.has_create_session() ? answer.create_session() : answer.cancel_session();
}

template <typename Message>
absl::Status Store(absl::StatusOr<Message> result, Message* field) {
  ASSIGN_OR_RETURN(*field, std::move(result));
  return absl::OkStatus();
}

absl::Status CarryOut(sql::Connection& db, const wire::SubmitRequest& request,
                      v1::RequestAnswer& answer) {
  const std::string& tenant = request.tenant();
  switch (request.kind_case()) {
    case wire::SubmitRequest::kCreateSession:
      return Store(Enqueue(db, tenant, request.create_session()), answer.mutable_create_session());
    case wire::SubmitRequest::kCancelSession:
      return Store(CancelSession(db, request), answer.mutable_cancel_session());
    case wire::SubmitRequest::kCancelSessions:
      return Store(CancelSessions(db, request), answer.mutable_cancel_sessions());
    case wire::SubmitRequest::kPauseQueue:
      return Store(PauseQueue(db, tenant, request.pause_queue()), answer.mutable_pause_queue());
    case wire::SubmitRequest::kResumeQueue:
      return Store(ResumeQueue(db, tenant, request.resume_queue()), answer.mutable_resume_queue());
    case wire::SubmitRequest::kRespond:
      return Store(Respond(db, request), answer.mutable_respond());
    case wire::SubmitRequest::kSendMessage:
      return Store(SendMessage(db, request), answer.mutable_send_message());
    case wire::SubmitRequest::kPost:
      return Store(Post(db, request), request.post().message().has_turn()
                                          ? answer.mutable_turn()
                                          : answer.mutable_controls());
    case wire::SubmitRequest::kRetrySessions:
      return Store(PickRetries(db, tenant, request.retry_sessions()),
                   answer.mutable_retry_sessions());
    case wire::SubmitRequest::kSaveRoutine:
      return Store(StoreRoutine(db, tenant, request.save_routine()), answer.mutable_save_routine());
    case wire::SubmitRequest::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the request is of no kind that this recorder knows");
}

}  // namespace

absl::StatusOr<v1::RequestAnswer> AnswerOnce(sql::Connection& db, const std::string& tenant,
                                             const std::string& id, const std::string& digest,
                                             RequestWork work) {
  RETURN_IF_ERROR(CheckRequest(tenant, id));
  bool first = false;
  v1::RequestAnswer answer;
  RETURN_IF_ERROR(db.Transact([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const sql::Rows reserved, db.Query(kReserve, {tenant, id, digest}));
    first = !reserved.empty();
    if (!first) return absl::OkStatus();
    RETURN_IF_ERROR(work(answer));
    return db.Execute(kRecordAnswer, {tenant, id, answer.SerializeAsString(),
                                      SessionIn(answer).name(), answer.has_create_session()});
  }));
  if (first) return answer;
  return ReadAnswer(db, tenant, id, &digest);
}

absl::StatusOr<v1::RequestAnswer> Submit(sql::Connection& db, const wire::SubmitRequest& request) {
  return AnswerOnce(db, request.tenant(), request.request_id(), request.request_digest(),
                    [&](v1::RequestAnswer& answer) { return CarryOut(db, request, answer); });
}

absl::StatusOr<v1::RequestAnswer> FindAnswer(sql::Connection& db,
                                             const wire::FindAnswerRequest& request) {
  RETURN_IF_ERROR(CheckRequest(request.tenant(), request.request_id()));
  return ReadAnswer(db, request.tenant(), request.request_id(),
                    request.request_digest().empty() ? nullptr : &request.request_digest());
}

}  // namespace steadyhand::recorder
