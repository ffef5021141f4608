#pragma once

#include "services/lib/evidence/signing.h"
#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// `Journal.Append`. Unless it ends the session, it takes two round trips and holds no lock between
// them: it reads the log's head, and then writes everything if the head has not moved.
absl::StatusOr<wire::AppendResponse> Append(sql::Connection& db, const evidence::SigningKey& key,
                                            const wire::AppendRequest& request);

}  // namespace steadyhand::recorder
