#pragma once

#include <string_view>
#include <vector>

#include "services/recorder/sql/connection.h"

namespace steadyhand::recorder {

// SQL scripts. The schema's version is the number of those that have been applied.
using Migrations = std::vector<std::string_view>;

Migrations BuiltInMigrations();

// Applies the migrations that the database lacks, all or none, while other recorders wait.
// FAILED_PRECONDITION if the database has one that this build does not know, or is not in UTF-8.
absl::Status Migrate(sql::Connection& db, const Migrations& migrations);

}  // namespace steadyhand::recorder
