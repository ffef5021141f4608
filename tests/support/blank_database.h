#pragma once

#include <filesystem>

namespace steadyhand::testing {

// Puts an empty database into `folder`, which spares `local::Postgres` its initdb. Returns
// `folder`.
std::filesystem::path BlankDatabase(const std::filesystem::path& folder);

}  // namespace steadyhand::testing
