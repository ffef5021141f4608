#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

// Reading and writing the files that a model names.
namespace steadyhand::desktop_host {

// Refuses what is not a regular file of at most 32 MiB, without opening it.
absl::StatusOr<std::string> LoadFile(const std::filesystem::path& path);

// Creates the file and its folders, or changes its bytes alone: links, owner and mode stay. After
// an error the file is as it was, unless the code is DATA_LOSS.
absl::Status StoreFile(const std::filesystem::path& path, absl::string_view content);

}  // namespace steadyhand::desktop_host
