#pragma once

#include <filesystem>
#include <optional>

#include <absl/status/statusor.h>

namespace steadyhand::local {

// The folder with the server programs of that major version, or else of the newest one installed.
absl::StatusOr<std::filesystem::path> FindPostgresPrograms(std::optional<int> version);

}  // namespace steadyhand::local
