#pragma once

#include <filesystem>
#include <vector>

#include "clients/cli/batch/rows.h"

// The results file: a line for each row, as it stands.
namespace steadyhand::cli::batch {

// INVALID_ARGUMENT if something is there that is not a results file.
absl::Status CheckCanReplace(const std::filesystem::path& file);

// Replaces the file in one step. It is JSON Lines if its name says so, and else CSV.
absl::Status WriteResults(const std::filesystem::path& file, const std::vector<Row>& rows);

}  // namespace steadyhand::cli::batch
