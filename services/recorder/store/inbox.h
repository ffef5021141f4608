#pragma once

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// `Journal.ReadInbox`.
absl::StatusOr<wire::ReadInboxResponse> ReadInbox(sql::Connection& db, const wire::SessionKey& key);

// Carry out a request's `cancel_session` and `cancel_sessions`, inside the caller's transaction.
absl::StatusOr<v1::Session> CancelSession(sql::Connection& db, const wire::SubmitRequest& request);
absl::StatusOr<v1::CancelSessionsResponse> CancelSessions(sql::Connection& db,
                                                          const wire::SubmitRequest& request);

// Likewise for `respond`, `send_message` and `post`.
absl::StatusOr<v1::Session> Post(sql::Connection& db, const wire::SubmitRequest& request);
absl::StatusOr<v1::Session> Respond(sql::Connection& db, const wire::SubmitRequest& request);
absl::StatusOr<v1::Session> SendMessage(sql::Connection& db, const wire::SubmitRequest& request);

}  // namespace steadyhand::recorder
