#pragma once

#include <filesystem>

#include <absl/status/statusor.h>

#include "services/desktop_host/system/event_loop.h"
#include "services/desktop_host/system/processes.h"

namespace steadyhand::desktop_host {

struct ScreenSize {
  int width = 1280;
  int height = 800;
};

// Starts Xvfb, openbox and, if it is installed, the panel, and waits until windows can be shown.
// `folder` is that of InstallSettings. Adds DISPLAY and XAUTHORITY to `environment`.
absl::StatusOr<wire::HostDisplay> StartDisplay(ScreenSize size, const std::filesystem::path& folder,
                                               process::Environment& environment,
                                               Processes& processes, EventLoop& loop);

}  // namespace steadyhand::desktop_host
