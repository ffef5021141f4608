#include "services/desktop_host/display/settings.h"

#include <string_view>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"

namespace steadyhand::desktop_host {

// The files of config/.
std::string_view GtkSettings();
std::string_view OpenboxMenu();
std::string_view OpenboxSettings();
std::string_view PanelSettings();
std::string_view TerminalScript();

absl::Status InstallSettings(const std::filesystem::path& folder,
                             process::Environment& environment) {
  struct File {
    const char* name;
    std::string_view text;
    mode_t mode = 0644;
  };
  for (const File& file : {
           File{"bin/browser", BrowserScript(), 0755},
           File{"bin/terminal", TerminalScript(), 0755},
           File{"gtk-3.0/settings.ini", GtkSettings()},
           File{"gtk-4.0/settings.ini", GtkSettings()},
           File{"openbox/menu.xml", OpenboxMenu()},
           File{"openbox/rc.xml", OpenboxSettings()},
           File{kPanelSettings, PanelSettings()},
       }) {
    const std::filesystem::path path = folder / file.name;
    std::error_code reported_by_the_write;
    std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
    RETURN_IF_ERROR(WriteFile(path, {file.text.data(), file.text.size()}, file.mode));
  }
  // Last, so that an image can bring its own `terminal` or `browser`.
  absl::StrAppend(&environment["PATH"], ":", (folder / "bin").native());
  environment.try_emplace("XDG_CONFIG_DIRS", folder.native() + ":/etc/xdg");
  environment.try_emplace("BROWSER", "browser");
  environment.try_emplace("GTK_OVERLAY_SCROLLING", "0");
  environment.try_emplace("NO_AT_BRIDGE", "1");
  return absl::OkStatus();
}

}  // namespace steadyhand::desktop_host
