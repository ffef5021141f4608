#pragma once

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

// The `Journal` calls of the same names.
namespace steadyhand::recorder {

absl::StatusOr<v1::RequestAnswer> Submit(sql::Connection& db, const wire::SubmitRequest& request);

absl::StatusOr<v1::RequestAnswer> FindAnswer(sql::Connection& db,
                                             const wire::FindAnswerRequest& request);

}  // namespace steadyhand::recorder
