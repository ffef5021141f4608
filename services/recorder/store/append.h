#pragma once

#include "services/lib/evidence/signing.h"
#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

// The `Journal` calls of the same names. Unless a session ends, each takes two round trips and
// holds no lock between them: it reads the logs' heads, and then writes to those that have not
// moved.
namespace steadyhand::recorder {

absl::StatusOr<wire::AppendResponse> Append(sql::Connection& db, const evidence::SigningKey& key,
                                            const wire::AppendRequest& request);

absl::StatusOr<wire::AppendTogetherResponse> AppendTogether(
    sql::Connection& db, const wire::AppendTogetherRequest& request);

}  // namespace steadyhand::recorder
