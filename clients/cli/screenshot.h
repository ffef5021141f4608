#pragma once

#include <string>

#include <absl/status/status.h>

#include "clients/cli/options.h"

namespace steadyhand::cli {

struct ScreenshotOptions {
  Location location;
  std::string session;
  // "-" is standard output.
  std::string file;
  // How long to wait for the session to get a desktop.
  absl::Duration timeout = absl::Seconds(30);
  bool json = false;
};

// `steadyhand screenshot`: saves the live screen, or the last recorded one of a session that has
// ended. It does not disturb the session.
absl::Status SaveScreenshot(const ScreenshotOptions& options);

// Says why `SaveImage` would fail, before anything is done that cannot be repeated.
absl::Status CheckImagePath(const std::string& path);
absl::Status SaveImage(const std::string& path, absl::string_view bytes);

}  // namespace steadyhand::cli
