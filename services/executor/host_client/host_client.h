#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::executor {

class HostSource;

// How to start steadyhand-desktop-host. Each field is one of its flags.
struct HostOptions {
  // Where the host makes the desktop's home. Empty, or out of `user`'s reach: under /tmp.
  std::filesystem::path dir;
  int screen_width = 1280;
  int screen_height = 800;
  // Set, such as ":0", to attach to that display instead of owning one.
  std::string display;
  // For an attached display: shell source that each Reset runs.
  std::string reset_command;
  // The desktop's user. Needs root.
  std::optional<uid_t> user;
  // Copied into the home of each new desktop.
  std::filesystem::path home_template;
  // More folders that each Reset empties.
  std::vector<std::filesystem::path> wipe;
  // Folders that stay visible at the same path although /tmp is private.
  std::vector<std::filesystem::path> share;
  // NAME=VALUE pairs for the desktop's programs.
  std::vector<std::string> environment;
  // Empty: the program beside this one.
  std::filesystem::path program;
};

// The executor's only way to run programs and touch files on the desktop's side. Whatever the host
// answers is checked as outside input, and every call has a deadline.
//
// Thread-safe; calls to the host take turns. Destroying the client ends the desktop.
class HostClient {
 public:
  struct Display {
    // Such as ":7".
    std::string name;
    // The 16 raw bytes of an MIT-MAGIC-COOKIE-1. Empty for an attached display, to which the
    // caller's own XAUTHORITY applies.
    std::string cookie;
    bool has_browser = false;
  };

  struct Browser {
    // Carries the DevTools protocol. The browser ends when it is closed.
    UniqueFd socket;
    // The folder for its downloads.
    std::string downloads;
  };

  // Starts the host as a child that inherits no keys and no service addresses.
  static absl::StatusOr<std::unique_ptr<HostClient>> Spawn(HostOptions options);
  // Listens at `socket` for a host that was started with --connect. Reset waits for it.
  static absl::StatusOr<std::unique_ptr<HostClient>> Listen(const std::filesystem::path& socket);

  // Whether Perform takes this kind: Launch, Shell, the editor's four actions, and GetFile, whose
  // output is the whole file.
  static bool Handles(const v1::Action& action);

  HostClient(const HostClient&) = delete;
  HostClient& operator=(const HostClient&) = delete;
  ~HostClient();

  // Ends all that the last session left, and returns a display that is ready for windows. If the
  // host is gone, first starts or awaits another, so after an error just call it again.
  absl::StatusOr<Display> Reset(const std::stop_token& stop);

  // Launch only starts the program. `stop` ends a running command, whose result is then FAILED.
  // An error means that the host is gone, with the desktop, and that the action's fate is unknown.
  absl::StatusOr<v1::ActionResult> Perform(const v1::Action& action, const std::stop_token& stop);

  // Starts Chromium with an empty profile, and ends the one that was started before.
  absl::StatusOr<Browser> StartBrowser(const std::stop_token& stop);
  // The absolute path of a file that the desktop can read, or NOT_FOUND.
  absl::StatusOr<std::string> FindFile(const std::string& path, const std::stop_token& stop);

  // Whether the host is still connected. Never blocks, even during another call.
  bool Alive() const;

 private:
  class Link;
  explicit HostClient(std::unique_ptr<HostSource> source);

  std::unique_ptr<Link> link_;
};

}  // namespace steadyhand::executor
