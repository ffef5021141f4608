#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "services/desktop_host/browser.h"
#include "services/desktop_host/options.h"
#include "services/desktop_host/shell/shell.h"
#include "services/desktop_host/system/event_loop.h"
#include "services/desktop_host/system/processes.h"

namespace steadyhand::desktop_host {

// Where a desktop lives.
struct Site {
  std::filesystem::path scratch;
  std::filesystem::path home;
  // Those of /tmp, /var/tmp and /dev/shm that no one else sees.
  std::vector<std::filesystem::path> private_folders;
  // For an attached display that another user is to open: the content of the caller's XAUTHORITY.
  std::string authority;
};

// The desktop that sessions use one after the other.
class Desktop {
 public:
  Desktop(Options options, Site site, Processes& processes, EventLoop& loop);

  absl::StatusOr<wire::HostDisplay> Reset();
  // Refuses everything until a Reset has succeeded.
  v1::ActionResult Perform(const v1::Action& action);
  absl::StatusOr<Browser::Started> StartBrowser();
  // The absolute path of a readable file, for one that may be relative to the home.
  absl::StatusOr<std::filesystem::path> FindFile(const std::string& path);

  // Ends the session's programs, and removes the System V objects that they left.
  absl::Status EndPrograms();

 private:
  process::Environment BaseEnvironment() const;
  absl::Status Wipe() const;
  absl::StatusOr<wire::HostDisplay> StartOwnDisplay();
  absl::StatusOr<wire::HostDisplay> PrepareAttachedDisplay();
  absl::Status RunResetCommand();
  v1::ActionResult Launch(const v1::Launch& launch);

  Options options_;
  Site site_;
  Processes& processes_;
  EventLoop& loop_;
  process::Environment environment_;
  // Present while the desktop is ready.
  std::optional<Shell> shell_;
  std::optional<Browser> browser_;
};

}  // namespace steadyhand::desktop_host
