#pragma once

#include <string>

#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::recorder {

// Keeps one piece of business from being posted by two sessions. Frees the session's key if it is
// known not to have committed, and otherwise takes or keeps it. BUSINESS_KEY_TAKEN names another
// holder. It needs the tenant's lock.
absl::Status SettleBusinessKey(sql::Connection& db, const std::string& tenant,
                               const v1::Session& session);

}  // namespace steadyhand::recorder
