#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

namespace steadyhand {

// Errors name the file. A file of more than `max_bytes` is one.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{64} << 20);

// Replaces the file in one step, so that no reader sees a part of it.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view bytes,
                       mode_t mode = 0644);

// Writes all of `bytes` to a blocking descriptor.
absl::Status WriteAll(int fd, absl::string_view bytes);

// The path of another of our programs, which are installed side by side.
std::filesystem::path SiblingProgram(absl::string_view name);

}  // namespace steadyhand
