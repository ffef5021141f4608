#include "services/desktop_host/display/display.h"

#include <fcntl.h>

#include <array>
#include <random>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/desktop_host/display/readiness.h"
#include "services/desktop_host/display/settings.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::desktop_host {
namespace {

constexpr absl::Duration kStartTimeout = absl::Seconds(30);
constexpr absl::Duration kLookInterval = absl::Milliseconds(4);
constexpr int kDisplayAttempts = 3;

std::string ReadSome(int fd) {
  std::array<char, 2000> buffer;
  const ssize_t count = read(fd, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

// A program of the desktop that is starting, and whose words matter only if that fails.
class Starting {
 public:
  static absl::StatusOr<Starting> Start(process::Command command, Processes& processes) {
    ASSIGN_OR_RETURN(process::Pipe log, process::Pipe::Open());
    fcntl(log.read_end.get(), F_SETFL, O_NONBLOCK);
    command.descriptors[STDERR_FILENO] = log.write_end.get();
    command.directory = command.environment["HOME"];
    Starting program;
    ASSIGN_OR_RETURN(program.child_, processes.Start(command));
    program.name_ = command.arguments.front();
    program.log_ = std::move(log.read_end);
    return program;
  }

  // Waits until `fd` is readable or `pause` has passed. Fails if the program will not be ready.
  absl::Status Await(EventLoop& loop, int fd, absl::Duration pause) {
    const EventLoop::Wake wake =
        loop.Await({{.fd = fd, .events = POLLIN}, {.fd = child_->exit_fd(), .events = POLLIN}},
                   std::min(SteadyNow() + pause, deadline_));
    if (wake == EventLoop::Wake::kInterrupted) return absl::CancelledError("it was stopped");
    if (const std::optional<int> status = child_->Wait(absl::ZeroDuration())) {
      return absl::AbortedError(absl::StrCat(name_, " ended with status ", *status, ": ",
                                             absl::StripAsciiWhitespace(ReadSome(log_.get()))));
    }
    if (SteadyNow() < deadline_) return absl::OkStatus();
    return absl::DeadlineExceededError(
        absl::StrCat(name_, " was not ready after ", absl::FormatDuration(kStartTimeout)));
  }

  void LetRun(EventLoop& loop) { loop.Drain(std::move(log_)); }

 private:
  std::string name_;
  std::shared_ptr<process::Child> child_;
  UniqueFd log_;
  absl::Time deadline_ = SteadyNow() + kStartTimeout;
};

// An Xauthority file with one entry, for any address and display number.
std::string Authority(absl::string_view cookie) {
  std::string entry = "\xff\xff";
  for (const absl::string_view field :
       std::array<absl::string_view, 4>{"", "", "MIT-MAGIC-COOKIE-1", cookie}) {
    entry += {'\0', static_cast<char>(field.size())};
    absl::StrAppend(&entry, field);
  }
  return entry;
}

// Returns the display's name. The server listens on an abstract socket alone, which is reachable
// past a private /tmp and from a pod's other containers, and leaves no file. The number is far from
// those of people's own displays, whose sockets it would otherwise shadow.
absl::StatusOr<std::string> StartServer(ScreenSize size, const process::Environment& environment,
                                        Processes& processes, EventLoop& loop) {
  std::random_device random;
  std::string name = absl::StrCat(":", std::uniform_int_distribution(1000, 49999)(random));
  ASSIGN_OR_RETURN(process::Pipe ready, process::Pipe::Open());
  fcntl(ready.read_end.get(), F_SETFL, O_NONBLOCK);
  const process::Command command = {
      .arguments = {"Xvfb",
                    name,
                    "-displayfd",
                    "3",
                    "-screen",
                    "0",
                    absl::StrCat(size.width, "x", size.height, "x24"),
                    "-dpi",
                    "96",
                    "-noreset",
                    "-nolisten",
                    "tcp",
                    "-nolisten",
                    "unix",
                    "-auth",
                    environment.at("XAUTHORITY"),
                    "-extension",
                    "GLX",
                    "-s",
                    "0"},
      .environment = environment,
      .descriptors = {{3, ready.write_end.get()}},
  };
  ASSIGN_OR_RETURN(Starting server, Starting::Start(command, processes));
  while (!absl::StrContains(ReadSome(ready.read_end.get()), '\n')) {
    RETURN_IF_ERROR(server.Await(loop, ready.read_end.get(), kStartTimeout));
  }
  server.LetRun(loop);
  return name;
}

absl::Status StartWindowManagerAndPanel(const wire::HostDisplay& display,
                                        const std::filesystem::path& folder,
                                        const process::Environment& environment,
                                        Processes& processes, EventLoop& loop) {
  ASSIGN_OR_RETURN(Readiness readiness, Readiness::Connect(display.name(), display.cookie()));
  // openbox parses the compose table again at each change of the keymap, which typing makes often.
  process::Environment without_compose = environment;
  without_compose["XCOMPOSEFILE"] = "/dev/null";
  ASSIGN_OR_RETURN(Starting manager,
                   Starting::Start({{"openbox", "--sm-disable"}, without_compose}, processes));
  absl::StatusOr<Starting> panel =
      Starting::Start({{"tint2", "-c", folder / kPanelSettings}, environment}, processes);
  RETURN_IF_ERROR(
      readiness.AwaitWindowManager([&] { return manager.Await(loop, -1, kLookInterval); }));
  manager.LetRun(loop);
  if (absl::IsNotFound(panel.status())) return absl::OkStatus();
  RETURN_IF_ERROR(panel.status());

  absl::Status shown = readiness.AwaitPanel([&] { return panel->Await(loop, -1, kLookInterval); });
  panel->LetRun(loop);
  if (absl::IsCancelled(shown)) return shown;
  if (!shown.ok()) LogWarning("the desktop has no panel", {{"error", shown.message()}});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<wire::HostDisplay> StartDisplay(ScreenSize size, const std::filesystem::path& folder,
                                               process::Environment& environment,
                                               Processes& processes, EventLoop& loop) {
  wire::HostDisplay display;
  display.set_cookie(absl::HexStringToBytes(RandomHex(host_channel::kCookieBytes)));
  environment["XAUTHORITY"] = folder / "Xauthority";
  RETURN_IF_ERROR(WriteFile(environment["XAUTHORITY"], Authority(display.cookie()), 0600));

  absl::StatusOr<std::string> name = absl::AbortedError("");
  // The server ends at once if its number is taken.
  for (int attempt = 0; attempt < kDisplayAttempts && absl::IsAborted(name.status()); ++attempt) {
    name = StartServer(size, environment, processes, loop);
  }
  ASSIGN_OR_RETURN(environment["DISPLAY"], std::move(name));
  display.set_name(environment["DISPLAY"]);
  RETURN_IF_ERROR(StartWindowManagerAndPanel(display, folder, environment, processes, loop));
  return display;
}

}  // namespace steadyhand::desktop_host
