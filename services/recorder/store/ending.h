#pragma once

#include <string>

#include "services/lib/evidence/signing.h"
#include "services/recorder/store/catalog.h"

namespace steadyhand::recorder {

// Does all that follows from a session's end, in the transaction that has just stored its last
// event. That took the tenant's lock before the session's row.
absl::Status CloseSession(sql::Connection& db, const evidence::SigningKey& key,
                          const wire::SessionKey& session, const std::string& last_hash);

}  // namespace steadyhand::recorder
