#include "services/recorder/store/inbox.h"

#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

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
    INSERT INTO inbox (session_id, message) SELECT id, $3 FROM recipients
  )
  SELECT count(notice('inbox', name, tenant)) AS sessions,
    CASE WHEN min(claim_expiry) <= clock_timestamp() THEN notice('queue') END
  FROM recipients)sql";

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
  RETURN_IF_ERROR(CheckKey(key));
  RETURN_IF_ERROR(db.Execute(
      absl::StrCat(kByName, kDeliver),
      {key.tenant(), key.name(), CancelMessage(request, request.cancel_session().reason())}));
  return ReadSession(db, key);
}

absl::StatusOr<v1::CancelSessionsResponse> CancelSessions(sql::Connection& db,
                                                          const wire::SubmitRequest& request) {
  const v1::CancelSessionsRequest& cancel = request.cancel_sessions();
  const sql::Texts traits = TraitsOf(cancel.selector());
  if (traits.empty()) return absl::InvalidArgumentError("the selector must name a pool or a label");
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(absl::StrCat(kBySelector, kDeliver),
                            {request.tenant(), traits, CancelMessage(request, cancel.reason())}));
  v1::CancelSessionsResponse response;
  response.set_session_count(rows[0].Int("sessions"));
  return response;
}

}  // namespace steadyhand::recorder
