#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/desktop_host/display/display.h"
#include "services/lib/process/child.h"

namespace steadyhand::desktop_host {

// The program's flags, which main.cc describes.
struct Options {
  int channel_fd = -1;
  std::filesystem::path connect;
  std::filesystem::path dir;
  ScreenSize screen;
  std::string display;
  std::string reset_command;
  std::optional<uid_t> user;
  std::filesystem::path home_template;
  std::vector<std::filesystem::path> wipe;
  std::vector<std::filesystem::path> share;
  process::Environment environment;

  bool attached() const { return !display.empty(); }
};

// Refuses options that cannot work or would delete what must stay, and makes their folders
// canonical. Drops a `user` who is already this process's.
absl::StatusOr<Options> Checked(Options options);

}  // namespace steadyhand::desktop_host
