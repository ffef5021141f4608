#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::local {

// A log of bounded size. When it is full it becomes PATH.1, replacing the one before.
class LogFile {
 public:
  static constexpr size_t kMaxBytes = size_t{8} << 20;

  // Continues the file if it exists.
  static absl::StatusOr<LogFile> Open(const std::filesystem::path& path);

  // Drops what the disk does not take: a service must not stall on its log.
  void Append(absl::string_view bytes);
  // The last lines appended through this object.
  std::string Tail() const;

 private:
  LogFile() = default;
  absl::Status Reopen();

  std::filesystem::path path_;
  UniqueFd file_;
  size_t size_ = 0;
  std::string tail_;
};

}  // namespace steadyhand::local
