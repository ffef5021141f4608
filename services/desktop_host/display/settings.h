#pragma once

#include <filesystem>
#include <string_view>

#include <absl/status/status.h>

#include "services/lib/process/child.h"

namespace steadyhand::desktop_host {

// Within the folder of InstallSettings.
inline constexpr const char* kPanelSettings = "tint2/tint2rc";

// Writes the settings of the window manager, panel and toolkits into `folder`, with the `terminal`
// and `browser` commands, and points `environment` at them.
absl::Status InstallSettings(const std::filesystem::path& folder,
                             process::Environment& environment);

// Shell source that becomes the browser, with its arguments as more flags.
std::string_view BrowserScript();

}  // namespace steadyhand::desktop_host
