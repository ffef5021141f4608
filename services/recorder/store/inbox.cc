#include "services/recorder/store/inbox.h"

#include <algorithm>
#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/uploads.h"

namespace steadyhand::recorder {
namespace {

constexpr int64_t kNoWait = 0;
// Each one stays in the model's conversation.
constexpr int64_t kMostMessages = 256;
// Each can have 1 MiB, and all are read at once.
constexpr int64_t kMostUnread = 64;

constexpr char kRead[] = R"sql(
  SELECT inbox.id, message FROM sessions s LEFT JOIN inbox ON session_id = s.id
  WHERE tenant = $1 AND name = $2 ORDER BY inbox.id LIMIT 100)sql";

constexpr char kByName[] = R"sql(
  WITH matching AS (SELECT id FROM sessions WHERE tenant = $1 AND name = $2))sql";

// In two steps, so that the traits of finished sessions are never searched.
constexpr char kBySelector[] = R"sql(
  WITH unfinished AS MATERIALIZED (
    SELECT id, traits FROM sessions WHERE tenant = $1 AND end_time IS NULL
  ), matching AS (SELECT id FROM unfinished WHERE traits @> $2))sql";

// The row locks keep a session from ending before its message is there to be cleared.
constexpr char kDeliver[] = R"sql(,
  recipients AS (
    SELECT id, tenant, name, claim_expiry FROM sessions
    WHERE id = ANY (ARRAY(SELECT id FROM matching)) AND end_time IS NULL
    ORDER BY id FOR NO KEY UPDATE
  ), delivered AS (
    INSERT INTO inbox (session_id, message, wait_id)
    SELECT id, $3, nullif($4::bigint, 0) FROM recipients
  )
  SELECT count(notice('inbox', name, tenant)) AS sessions,
    CASE WHEN min(claim_expiry) <= clock_timestamp() THEN notice('queue') END
  FROM recipients)sql";

// After this, the session's log and inbox stay as they are until the transaction ends.
constexpr char kLockSession[] = R"sql(
  SELECT id FROM sessions WHERE tenant = $1 AND name = $2 FOR NO KEY UPDATE)sql";

constexpr char kMayRespond[] = R"sql(
  SELECT clock_timestamp() < $3 AND NOT EXISTS (
    SELECT FROM inbox WHERE session_id = $1 AND wait_id = $2) AS open)sql";

constexpr char kCountMessages[] = R"sql(
  SELECT (SELECT count(*) FROM inbox WHERE session_id = $1) +
    (SELECT count(*) FROM events WHERE session_id = $1 AND kind = 'message_received') AS count)sql";

struct Recipient {
  int64_t id;
  v1::Session session;
};

absl::StatusOr<Recipient> LockRecipient(sql::Connection& db, const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckKey(key));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kLockSession, {key.tenant(), key.name()}));
  if (rows.empty()) return SessionNotFound(key);
  ASSIGN_OR_RETURN(v1::Session session, ReadSession(db, key));
  return Recipient{rows[0].Int("id"), std::move(session)};
}

absl::StatusOr<Recipient> LockUnfinished(sql::Connection& db, const wire::SessionKey& key) {
  ASSIGN_OR_RETURN(Recipient recipient, LockRecipient(db, key));
  if (!HasEnded(recipient.session)) return recipient;
  const v1::SessionResult& result = recipient.session.result();
  return WithReason(
      absl::FailedPreconditionError(absl::StrCat(
          key.name(), " has ended as ", v1::SessionState_Name(recipient.session.state()),
          result.failure_reason() == v1::FAILURE_REASON_UNSPECIFIED
              ? ""
              : ", for " + v1::FailureReason_Name(result.failure_reason()))),
      reasons::kSessionEnded);
}

absl::Status Deliver(sql::Connection& db, const wire::SessionKey& key,
                     const wire::InboxMessage& message) {
  return db.Execute(
      absl::StrCat(kByName, kDeliver),
      {key.tenant(), key.name(), message.SerializeAsString(), message.response().wait_id()});
}

std::string CancelMessage(const wire::SubmitRequest& request, const std::string& reason) {
  wire::InboxMessage message;
  message.set_actor(request.actor());
  message.mutable_cancel()->set_request_id(request.request_id());
  message.mutable_cancel()->set_reason(reason);
  return message.SerializeAsString();
}

}  // namespace

absl::StatusOr<wire::ReadInboxResponse> ReadInbox(sql::Connection& db,
                                                  const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckKey(key));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kRead, {key.tenant(), key.name()}));
  if (rows.empty()) return SessionNotFound(key);
  wire::ReadInboxResponse response;
  if (rows[0].Int("id") == 0) return response;
  for (const sql::Row& row : rows) {
    wire::InboxMessage& message = *response.add_messages();
    RETURN_IF_ERROR(ParseStored(row.String("message"), message));
    message.set_id(row.Int("id"));
  }
  return response;
}

absl::StatusOr<v1::Session> CancelSession(sql::Connection& db, const wire::SubmitRequest& request) {
  const wire::SessionKey key = MakeKey(request.tenant(), request.cancel_session().name());
  ASSIGN_OR_RETURN(Recipient recipient, LockRecipient(db, key));
  RETURN_IF_ERROR(db.Execute(absl::StrCat(kByName, kDeliver),
                             {key.tenant(), key.name(),
                              CancelMessage(request, request.cancel_session().reason()), kNoWait}));
  return std::move(recipient.session);
}

absl::StatusOr<v1::CancelSessionsResponse> CancelSessions(sql::Connection& db,
                                                          const wire::SubmitRequest& request) {
  const v1::CancelSessionsRequest& cancel = request.cancel_sessions();
  const sql::Texts traits = TraitsOf(cancel.selector());
  if (traits.empty()) return absl::InvalidArgumentError("the selector must name a pool or a label");
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query(absl::StrCat(kBySelector, kDeliver),
               {request.tenant(), traits, CancelMessage(request, cancel.reason()), kNoWait}));
  v1::CancelSessionsResponse response;
  response.set_session_count(rows[0].Int("sessions"));
  return response;
}

absl::StatusOr<v1::Session> Respond(sql::Connection& db, const wire::SubmitRequest& request) {
  const v1::RespondRequest& respond = request.respond();
  const wire::SessionKey key = MakeKey(request.tenant(), respond.name());
  ASSIGN_OR_RETURN(const Recipient recipient, LockRecipient(db, key));
  const auto& waits = recipient.session.waits();
  const auto wait = std::ranges::find(waits, respond.wait_id(), &v1::OpenWait::id);
  const absl::Time expiry =
      wait == waits.end() ? absl::InfinitePast() : FromProto(wait->expire_time());
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(kMayRespond, {recipient.id, respond.wait_id(), expiry}));
  if (!rows[0].Bool("open")) {
    return WithReason(
        absl::FailedPreconditionError(absl::StrCat(key.name(), ": wait ", respond.wait_id(),
                                                   " has expired, or has a response already")),
        reasons::kWaitClosed);
  }
  wire::InboxMessage message;
  message.set_actor(request.actor());
  message.mutable_response()->set_wait_id(respond.wait_id());
  message.mutable_response()->set_request_id(request.request_id());
  *message.mutable_response()->mutable_response() = respond.response();
  RETURN_IF_ERROR(Deliver(db, key, message));
  return recipient.session;
}

absl::StatusOr<v1::Session> SendMessage(sql::Connection& db, const wire::SubmitRequest& request) {
  const wire::SessionKey key = MakeKey(request.tenant(), request.send_message().name());
  ASSIGN_OR_RETURN(const Recipient recipient, LockUnfinished(db, key));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kCountMessages, {recipient.id}));
  if (rows[0].Int("count") >= kMostMessages) {
    return absl::FailedPreconditionError(
        absl::StrCat(key.name(), " has had its ", kMostMessages, " messages"));
  }
  wire::InboxMessage message;
  message.set_actor(request.actor());
  message.mutable_message()->set_request_id(request.request_id());
  message.mutable_message()->set_text(request.send_message().text());
  RETURN_IF_ERROR(Deliver(db, key, message));
  return recipient.session;
}

absl::StatusOr<v1::Session> Post(sql::Connection& db, const wire::SubmitRequest& request) {
  const wire::Post& post = request.post();
  const wire::SessionKey key = MakeKey(request.tenant(), post.name());
  ASSIGN_OR_RETURN(Recipient recipient, LockUnfinished(db, key));
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query("SELECT count(*) FROM inbox WHERE session_id = $1", {recipient.id}));
  if (rows[0].Int("count") >= kMostUnread) {
    return WithRetryDelay(absl::ResourceExhaustedError(absl::StrCat(
                              key.name(), " has ", kMostUnread, " calls that it has yet to read")),
                          absl::Seconds(1));
  }
  for (const v1::BlobRef& blob : post.blobs()) RETURN_IF_ERROR(KeepUpload(db, key, blob, "a file"));
  wire::InboxMessage message = post.message();
  message.set_actor(request.actor());
  RETURN_IF_ERROR(Deliver(db, key, message));
  // The answer is stored for every call.
  recipient.session.clear_spec();
  return recipient.session;
}

}  // namespace steadyhand::recorder
