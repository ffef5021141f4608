#pragma once

#include <cstdint>
#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// `Journal.ReadBrakes`.
absl::StatusOr<v1::ListBrakesResponse> ReadBrakes(sql::Connection& db,
                                                  const wire::ReadBrakesRequest& request);

// The rest run inside the caller's transaction.

// Pausing leaves a brake armed, and arming leaves it paused.
absl::StatusOr<v1::Brake> PauseQueue(sql::Connection& db, const std::string& tenant,
                                     const v1::PauseQueueRequest& request);
absl::StatusOr<v1::Brake> ResumeQueue(sql::Connection& db, const std::string& tenant,
                                      const v1::ResumeQueueRequest& request);

// Tells the brakes that cover a session how it ended. A failure counts if the session had a
// desktop, a success resets the count, and a cancel does neither.
absl::Status CountOutcome(sql::Connection& db, int64_t session_id, const v1::Session& session);

}  // namespace steadyhand::recorder
