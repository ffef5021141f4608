#include "services/executor/host_client/host_source.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/channel.h"
#include "services/lib/host_channel/environment.h"
#include "services/lib/process/child.h"
#include "services/lib/process/socket_pair.h"

namespace steadyhand::executor {
namespace {

constexpr int kChannelFd = 3;
constexpr absl::Duration kExitGrace = absl::Seconds(30);
constexpr absl::Duration kConnectTimeout = absl::Seconds(60);
constexpr absl::Duration kAcceptInterval = absl::Milliseconds(50);

std::vector<std::string> Arguments(const HostOptions& options) {
  std::vector<std::string> arguments = {
      options.program.empty() ? SiblingProgram("steadyhand-desktop-host") : options.program};
  const auto add = [&](absl::string_view flag, const std::string& value) {
    if (!value.empty()) arguments.push_back(absl::StrCat(flag, "=", value));
  };
  add("--channel-fd", absl::StrCat(kChannelFd));
  add("--dir", options.dir);
  add("--screen", absl::StrCat(options.screen_width, "x", options.screen_height));
  add("--display", options.display);
  add("--reset-command", options.reset_command);
  add("--home-template", options.home_template);
  if (options.user) add("--user", absl::StrCat(*options.user));
  for (const std::filesystem::path& folder : options.wipe) add("--wipe", folder);
  for (const std::filesystem::path& folder : options.share) add("--share", folder);
  for (const std::string& variable : options.environment) add("--env", variable);
  return arguments;
}

class Spawner : public HostSource {
 public:
  explicit Spawner(HostOptions options) : options_(std::move(options)) {}
  ~Spawner() override { EndHost(); }

  absl::StatusOr<UniqueFd> Connect(const std::stop_token& /*stop*/) override {
    EndHost();
    ASSIGN_OR_RETURN(process::SocketPair sockets, process::SocketPair::Open());
    ASSIGN_OR_RETURN(
        host_,
        process::Child::Start({
            .arguments = Arguments(options_),
            .environment = host_channel::InheritedEnvironment(!options_.display.empty()),
            .descriptors = {{STDERR_FILENO, STDERR_FILENO}, {kChannelFd, sockets.theirs.get()}},
            // The closed socket tells it, and unlike a signal is not tied to this thread.
            .parent_death_signal = 0,
        }));
    return std::move(sockets.ours);
  }

  bool Allows(const std::string& display) const override {
    return options_.display.empty() ? HostSource::Allows(display) : display == options_.display;
  }

 private:
  void EndHost() {
    if (host_) host_->Stop(SIGTERM, kExitGrace);
    host_.reset();
  }

  HostOptions options_;
  std::optional<process::Child> host_;
};

class Listener : public HostSource {
 public:
  explicit Listener(std::filesystem::path path) : path_(std::move(path)) {}
  ~Listener() override { Close(); }

  absl::Status Open() {
    ASSIGN_OR_RETURN(const sockaddr_un address, host_channel::SocketAddress(path_));
    struct stat stale{};
    if (lstat(path_.c_str(), &stale) == 0 && S_ISSOCK(stale.st_mode)) unlink(path_.c_str());
    UniqueFd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    // The host is another user. The socket's folder decides who can reach it.
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        chmod(path_.c_str(), 0666) != 0 || listen(listener.get(), 1) != 0) {
      return absl::ErrnoToStatus(errno, "cannot listen at " + path_.string());
    }
    listener_ = std::move(listener);
    return absl::OkStatus();
  }

  absl::StatusOr<UniqueFd> Connect(const std::stop_token& stop) override {
    if (!listener_.valid()) RETURN_IF_ERROR(Open());
    const absl::Time deadline = SteadyNow() + kConnectTimeout;
    while (SteadyNow() < deadline) {
      if (stop.stop_requested()) return absl::CancelledError("the reset was stopped");
      if (!process::AwaitReadable(listener_.get(), kAcceptInterval)) continue;
      UniqueFd connection(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!connection.valid()) return absl::ErrnoToStatus(errno, "cannot accept a desktop host");
      // So that no program of the desktop can queue up to be the next host.
      Close();
      return connection;
    }
    return absl::UnavailableError(absl::StrCat("no desktop host connected to ", path_.string(),
                                               " within ", absl::FormatDuration(kConnectTimeout)));
  }

 private:
  void Close() {
    if (listener_.valid()) unlink(path_.c_str());
    listener_.Reset();
  }

  std::filesystem::path path_;
  UniqueFd listener_;
};

}  // namespace

bool HostSource::Allows(const std::string& display) const {
  // Only local ones, so that a host cannot make the executor open a network connection.
  return display.size() >= 2 && display.size() <= 16 && absl::StartsWith(display, ":") &&
         display.find_first_not_of("0123456789.", 1) == std::string::npos;
}

std::unique_ptr<HostSource> SpawnHosts(HostOptions options) {
  return std::make_unique<Spawner>(std::move(options));
}

absl::StatusOr<std::unique_ptr<HostSource>> ListenForHosts(const std::filesystem::path& socket) {
  auto listener = std::make_unique<Listener>(socket);
  RETURN_IF_ERROR(listener->Open());
  return listener;
}

}  // namespace steadyhand::executor
