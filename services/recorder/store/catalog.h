#pragma once

#include <cstdint>
#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/common.pb.h"
#include "steadyhand/v1/session.pb.h"

// Keeps what is derived from a session in step with it: its row of `catalog`, and its bits of
// `session_index`. Everything runs in the caller's transaction.
namespace steadyhand::recorder {

struct StoredSession {
  int64_t id = 0;
  std::string tenant;
  // With its spec.
  v1::Session session;
  // Its notes as they were read, which may hold fields of a newer recorder.
  v1::Session notes;
};

// Takes the tenant's lock, which all that follows needs, and reads the session.
absl::StatusOr<StoredSession> OpenSession(sql::Connection& db, const wire::SessionKey& key);

absl::Status AddToCatalog(sql::Connection& db, const StoredSession& stored);
// After its end, or a change of what no event says: its resolution, retry, hold or expiry.
absl::Status SaveSession(sql::Connection& db, const StoredSession& stored);
absl::Status RemoveFromCatalog(sql::Connection& db, const StoredSession& stored);

}  // namespace steadyhand::recorder
