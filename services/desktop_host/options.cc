#include "services/desktop_host/options.h"

#include <absl/strings/str_cat.h>

#include "services/desktop_host/system/isolation.h"
#include "services/lib/base/status.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

using host_channel::kMaxScreenSide;
using host_channel::kMinScreenSide;

absl::Status MakeCanonical(absl::string_view flag, fs::path& folder) {
  std::error_code error;
  const fs::path canonical = fs::canonical(folder, error);
  if (error || !fs::is_directory(canonical, error)) {
    return absl::InvalidArgumentError(absl::StrCat(flag, " ", folder.native(), ": ",
                                                   error ? error.message() : "it is no folder"));
  }
  folder = canonical;
  return absl::OkStatus();
}

absl::Status CheckWipe(const fs::path& folder, const Options& options) {
  std::vector<fs::path> kept = options.share;
  std::error_code ignored;
  kept.insert(kept.end(),
              {"/usr", options.home_template, fs::weakly_canonical(options.connect, ignored)});
  for (const fs::path& path : kept) {
    if (IsWithin(path, folder)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--wipe ", folder.native(), " would delete ", path.native()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFolders(Options& options) {
  if (!options.dir.empty()) {
    std::error_code reported_below;
    fs::create_directories(options.dir, reported_below);
    RETURN_IF_ERROR(MakeCanonical("--dir", options.dir));
  }
  if (!options.home_template.empty()) {
    RETURN_IF_ERROR(MakeCanonical("--home-template", options.home_template));
  }
  for (fs::path& folder : options.share) RETURN_IF_ERROR(MakeCanonical("--share", folder));
  for (fs::path& folder : options.wipe) {
    RETURN_IF_ERROR(MakeCanonical("--wipe", folder));
    RETURN_IF_ERROR(CheckWipe(folder, options));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Options> Checked(Options options) {
  for (const int side : {options.screen.width, options.screen.height}) {
    if (side < kMinScreenSide || side > kMaxScreenSide) {
      return absl::InvalidArgumentError(absl::StrCat("each side of --screen must have ",
                                                     kMinScreenSide, " to ", kMaxScreenSide,
                                                     " pixels, not ", side));
    }
  }
  if (options.attached() && (!options.wipe.empty() || !options.home_template.empty())) {
    return absl::InvalidArgumentError(
        "--wipe and --home-template do not go with --display; use --reset-command");
  }
  if (!options.attached() && !options.reset_command.empty()) {
    return absl::InvalidArgumentError("--reset-command needs --display");
  }
  if (options.user == geteuid()) options.user.reset();
  if (options.user && geteuid() != 0) return absl::InvalidArgumentError("--user needs root");
  RETURN_IF_ERROR(CheckFolders(options));
  return options;
}

}  // namespace steadyhand::desktop_host
