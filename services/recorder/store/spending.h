#pragma once

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::recorder {

// `Journal.ReadSpending`. `Append` adds each model call's cost, with its event.
absl::StatusOr<wire::ReadSpendingResponse> ReadSpending(sql::Connection& db,
                                                        const wire::ReadSpendingRequest& request);

}  // namespace steadyhand::recorder
