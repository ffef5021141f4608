#pragma once

#include "services/recorder/store/catalog.h"

// Keeps `totals` equal to the sums over the sessions that have ended. Both need the tenant's lock.
namespace steadyhand::recorder {

absl::Status AddToTotals(sql::Connection& db, const StoredSession& ended);
absl::Status RemoveFromTotals(sql::Connection& db, const StoredSession& ended);

}  // namespace steadyhand::recorder
