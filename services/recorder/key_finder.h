#pragma once

#include <filesystem>

#include "services/lib/auth/key_cache.h"
#include "services/recorder/sql/database.h"

namespace steadyhand::recorder {

// Finds the stored keys, and the one in `bootstrap_file`, if that is given. The file is read once.
// `database` outlives the result.
absl::StatusOr<auth::FindKey> MakeKeyFinder(sql::Database& database,
                                            const std::filesystem::path& bootstrap_file);

}  // namespace steadyhand::recorder
