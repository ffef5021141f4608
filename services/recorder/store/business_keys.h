#pragma once

#include <string>

#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/session.pb.h"

// What keeps one piece of business from being posted by two sessions. Both run in a transaction.
namespace steadyhand::recorder {

// For a session that was just inserted. BUSINESS_KEY_TAKEN names the session that holds its key.
absl::Status TakeBusinessKey(sql::Connection& db, const std::string& tenant,
                             const v1::Session& session);

// For a session that has just ended. Its key is free again only if it did not commit.
absl::Status SettleBusinessKey(sql::Connection& db, int64_t session_id, const v1::Session& session);

}  // namespace steadyhand::recorder
