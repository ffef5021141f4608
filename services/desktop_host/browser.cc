#include "services/desktop_host/browser.h"

#include <cerrno>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/desktop_host/display/settings.h"
#include "services/desktop_host/system/wipe.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/process/socket_pair.h"

namespace steadyhand::desktop_host {
namespace {

// Where --remote-debugging-pipe reads and writes.
constexpr int kCommandsFd = 3;
constexpr int kAnswersFd = 4;

// Nothing that is typed is kept or offered again, and no page is fetched ahead of the URL policy.
constexpr absl::string_view kPreferences = R"({
  "credentials_enable_service": false,
  "autofill": {"profile_enabled": false, "credit_card_enabled": false},
  "profile": {"password_manager_leak_detection": false},
  "translate": {"enabled": false},
  "download_bubble": {"partial_view_enabled": false},
  "net": {"network_prediction_options": 2}
})";

}  // namespace

Browser::Browser(Processes& processes, process::Environment environment,
                 std::filesystem::path folder)
    : processes_(processes), environment_(std::move(environment)), folder_(std::move(folder)) {}

bool Browser::installed() const {
  for (const absl::string_view folder : absl::StrSplit(environment_.at("PATH"), ':')) {
    // The names that browser.sh tries.
    for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
      if (access(absl::StrCat(folder, "/", name).c_str(), X_OK) == 0) return true;
    }
  }
  return false;
}

absl::StatusOr<Browser::Started> Browser::Start() {
  if (running_ != nullptr && !process::AwaitReadable(running_->exit_fd(), absl::ZeroDuration())) {
    KillTree(running_->pid(), {});
  }
  // What is left of the last one may still write there, so each has a folder of its own.
  EmptyFolder(folder_).IgnoreError();
  const std::filesystem::path profile = folder_ / absl::StrCat(++starts_);
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(profile / "Default", reported_by_the_write);
  RETURN_IF_ERROR(WriteFile(profile / "Default/Preferences", kPreferences, 0600));

  ASSIGN_OR_RETURN(process::SocketPair sockets, process::SocketPair::Open());
  ASSIGN_OR_RETURN(
      running_,
      processes_.Start({
          .arguments = {"/bin/sh", "-c", std::string(BrowserScript()), "browser",
                        "--remote-debugging-pipe", "--user-data-dir=" + profile.native(),
                        // A page must go on while another window or tab is in front of it.
                        "--disable-backgrounding-occluded-windows",
                        "--disable-renderer-backgrounding", "--disable-background-timer-throttling",
                        // A page from that cache makes no request that could be judged.
                        "--disable-back-forward-cache", "--disable-hang-monitor",
                        // Otherwise input is dropped until a new page has been painted.
                        "--allow-pre-commit-input", "about:blank"},
          .environment = environment_,
          .directory = "/",
          .descriptors = {{kCommandsFd, sockets.theirs.get()}, {kAnswersFd, sockets.theirs.get()}},
      }));
  return Started{std::move(sockets.ours),
                 std::filesystem::path(environment_.at("HOME")) / "Downloads"};
}

}  // namespace steadyhand::desktop_host
