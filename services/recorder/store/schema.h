#pragma once

#include "services/recorder/sql/connection.h"

namespace steadyhand::recorder {

// Applies the migrations that the database lacks, all or none, while other recorders wait.
// FAILED_PRECONDITION if the database has one that this build does not know.
absl::Status Migrate(sql::Connection& db);

}  // namespace steadyhand::recorder
