#include "services/desktop_host/desktop.h"

#include <pwd.h>

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/desktop_host/display/display.h"
#include "services/desktop_host/display/settings.h"
#include "services/desktop_host/files/editor.h"
#include "services/desktop_host/folders.h"
#include "services/desktop_host/system/wipe.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/host_channel/environment.h"
#include "services/lib/host_channel/limits.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"

namespace steadyhand::desktop_host {

namespace fs = std::filesystem;

Desktop::Desktop(Options options, Site site, Processes& processes, EventLoop& loop)
    : options_(std::move(options)), site_(std::move(site)), processes_(processes), loop_(loop) {}

absl::StatusOr<wire::HostDisplay> Desktop::Reset() {
  RETURN_IF_ERROR(EndPrograms());
  environment_ = BaseEnvironment();
  ASSIGN_OR_RETURN(wire::HostDisplay display,
                   options_.attached() ? PrepareAttachedDisplay() : StartOwnDisplay());
  shell_.emplace(processes_, loop_, environment_, site_.scratch / "shell");
  browser_.emplace(processes_, environment_, site_.scratch / "browser");
  display.set_has_browser(browser_->installed());
  return display;
}

v1::ActionResult Desktop::Perform(const v1::Action& action) {
  if (!shell_) return MakeResult(v1::OUTCOME_REFUSED, "the desktop is not ready");
  if (action.has_launch()) return Launch(action.launch());
  if (action.has_shell()) return shell_->Run(action.shell());
  return PerformFileAction(action, environment_["HOME"]);
}

absl::StatusOr<Browser::Started> Desktop::StartBrowser() {
  if (!browser_) return absl::FailedPreconditionError("the desktop is not ready");
  return browser_->Start();
}

absl::StatusOr<fs::path> Desktop::FindFile(const std::string& path) {
  fs::path file = fs::path(environment_["HOME"]) / (path.starts_with("~/") ? path.substr(2) : path);
  std::error_code error;
  if (path.find('\0') == std::string::npos && fs::is_regular_file(file, error) &&
      access(file.c_str(), R_OK) == 0) {
    // Chromium takes no path with "..". The file's own name stays, even if it is a link's.
    return fs::canonical(file.parent_path(), error) / file.filename();
  }
  return absl::NotFoundError(
      absl::StrCat(Quote(Abbreviate(path, 300)), " is not a file that the desktop can read"));
}

absl::Status Desktop::EndPrograms() {
  ASSIGN_OR_RETURN(const std::set<pid_t> ended, processes_.EndAll());
  shell_.reset();
  browser_.reset();
  if (options_.attached()) return absl::OkStatus();
  // The first process of a container or of our own namespaces shares them with no stranger.
  if (getpid() == 1) {
    RemoveAllIpcObjects();
  } else {
    RemoveSharedMemoryOf(ended);
  }
  return absl::OkStatus();
}

process::Environment Desktop::BaseEnvironment() const {
  process::Environment environment = options_.environment;
  process::Environment inherited = host_channel::InheritedEnvironment(options_.attached());
  if (options_.user) {
    inherited.erase("HOME");
    inherited.erase("XAUTHORITY");
  }
  environment.merge(inherited);
  const passwd* account = getpwuid(geteuid());
  environment.insert({
      {"PATH", "/usr/local/bin:/usr/bin:/bin"},
      {"LANG", "C.UTF-8"},
      {"HOME", site_.home},
      {"TMPDIR", site_.scratch / "tmp"},
      {"XDG_RUNTIME_DIR", site_.scratch / "run"},
      {"SHELL", "/bin/bash"},
      {"USER", account == nullptr ? "desktop" : account->pw_name},
  });
  return environment;
}

absl::Status Desktop::Wipe() const {
  for (const fs::path& folder : options_.wipe) RETURN_IF_ERROR(EmptyFolder(folder));
  for (const fs::path& folder : site_.private_folders) RETURN_IF_ERROR(EmptyFolder(folder));
  std::error_code reported_below;
  // --dir may lie in a folder that was just emptied.
  if (!options_.dir.empty()) fs::create_directories(options_.dir, reported_below);
  for (const fs::path& folder :
       {site_.scratch, site_.home, site_.scratch / "tmp", site_.scratch / "run"}) {
    RETURN_IF_ERROR(RenewFolder(folder));
  }
  return absl::OkStatus();
}

absl::StatusOr<wire::HostDisplay> Desktop::StartOwnDisplay() {
  RETURN_IF_ERROR(Wipe());
  if (!options_.home_template.empty()) {
    RETURN_IF_ERROR(CopyTemplate(options_.home_template, site_.home));
  }
  const fs::path settings = site_.scratch / "settings";
  RETURN_IF_ERROR(InstallSettings(settings, environment_));
  return StartDisplay(options_.screen, settings, environment_, processes_, loop_);
}

absl::StatusOr<wire::HostDisplay> Desktop::PrepareAttachedDisplay() {
  // Only our shell's long outputs and our browser's profile: the next session must not read them.
  RETURN_IF_ERROR(EmptyFolder(site_.scratch / "shell"));
  RETURN_IF_ERROR(EmptyFolder(site_.scratch / "browser"));
  for (const fs::path& folder : {site_.home, site_.scratch / "tmp", site_.scratch / "run"}) {
    std::error_code error;
    if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot make " + folder.string());
  }
  environment_["DISPLAY"] = options_.display;
  if (!site_.authority.empty()) {
    environment_["XAUTHORITY"] = site_.scratch / "Xauthority";
    RETURN_IF_ERROR(WriteFile(environment_["XAUTHORITY"], site_.authority, 0600));
  }
  if (!options_.reset_command.empty()) RETURN_IF_ERROR(RunResetCommand());
  wire::HostDisplay display;
  display.set_name(options_.display);
  return display;
}

absl::Status Desktop::RunResetCommand() {
  v1::Shell command;
  command.set_command(options_.reset_command);
  *command.mutable_timeout() = ToProto(host_channel::kResetCommandTimeout);
  const v1::ActionResult result =
      Shell(processes_, loop_, environment_, site_.scratch / "shell").Run(command);
  if (result.outcome() == v1::OUTCOME_DONE && result.exit_status() == 0) return absl::OkStatus();
  const std::string cause = result.has_exit_status()
                                ? absl::StrCat("it ended with status ", result.exit_status(), ".")
                                : result.message();
  return absl::AbortedError(absl::StrCat("the reset command failed: ", cause, " Its output: ",
                                         Quote(Abbreviate(result.output(), 2000))));
}

v1::ActionResult Desktop::Launch(const v1::Launch& launch) {
  const std::string& home = environment_["HOME"];
  const absl::Status started =
      processes_
          .Start({.arguments = {launch.command().begin(), launch.command().end()},
                  .environment = environment_,
                  .directory = access(home.c_str(), X_OK) == 0 ? home : "/"})
          .status();
  return MakeResult(started.ok() ? v1::OUTCOME_DONE : v1::OUTCOME_REFUSED, started.message());
}

}  // namespace steadyhand::desktop_host
