#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "services/desktop_host/options.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::desktop_host {

// The folders that are the desktop's own, and that its user can reach.
struct Folders {
  // Directly under /tmp, because programs put sockets in it, whose paths must be short.
  std::filesystem::path scratch;
  // In --dir, or else in `scratch`.
  std::filesystem::path home;
  // Keeps a second host with the same --dir out of `home`.
  UniqueFd home_lock;
};

absl::StatusOr<Folders> MakeFolders(const Options& options);

// Logs what it cannot remove.
void RemoveFolders(const Folders& folders);

// Copies a folder's content into `home`, links as links, and makes the copies writable.
absl::Status CopyTemplate(const std::filesystem::path& home_template,
                          const std::filesystem::path& home);

}  // namespace steadyhand::desktop_host
