#pragma once

#include "services/recorder/store/catalog.h"

// Keeps `totals` equal to the sums over the sessions that have ended. Both need the tenant's lock.
namespace steadyhand::recorder {

// The key under which a session with the label `key` counts once more, whatever the value. It is
// not UTF-8, and so no label's own.
inline std::string AnyValueOf(const std::string& key) { return '\xff' + key; }

absl::Status AddToTotals(sql::Connection& db, const StoredSession& ended);
absl::Status RemoveFromTotals(sql::Connection& db, const StoredSession& ended);

}  // namespace steadyhand::recorder
