#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "services/lib/process/child.h"

namespace steadyhand::testing {

// A file system of 128 MiB that can really be filled. It is mounted only in the namespace of a
// child, and goes with that.
class SmallDisk {
 public:
  // UNIMPLEMENTED if this user may not make such a namespace.
  static absl::StatusOr<SmallDisk> Mount(const std::filesystem::path& empty_folder);

  const std::filesystem::path& path() const { return path_; }
  // Takes all the space that is left, and gives it back.
  void Fill() const;
  void Free() const;

 private:
  SmallDisk(process::Child holder, std::filesystem::path path)
      : holder_(std::move(holder)), path_(std::move(path)) {}

  process::Child holder_;
  std::filesystem::path path_;
};

}  // namespace steadyhand::testing
