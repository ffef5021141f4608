#pragma once

#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// Queues a new session, inside the caller's transaction.
absl::StatusOr<v1::Session> Enqueue(sql::Connection& db, const std::string& tenant,
                                    const wire::NewSession& request);

// `Journal.CountQueued`.
absl::StatusOr<wire::CountQueuedResponse> CountQueued(sql::Connection& db,
                                                      const wire::CountQueuedRequest& request);

}  // namespace steadyhand::recorder
