#include "services/desktop_host/server.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include "services/desktop_host/desktop.h"
#include "services/desktop_host/system/isolation.h"
#include "services/lib/base/files.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/channel.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;
using host_channel::Channel;

constexpr absl::Duration kSendTimeout = absl::Minutes(10);
constexpr absl::Duration kConnectInterval = absl::Milliseconds(50);
constexpr size_t kMaxAuthorityBytes = size_t{1} << 20;

// Empty if there is none, as for a display without access control.
std::string CallersAuthority() {
  process::Environment environment = process::CurrentEnvironment();
  environment.try_emplace("XAUTHORITY", environment["HOME"] + "/.Xauthority");
  return ReadFile(environment["XAUTHORITY"], kMaxAuthorityBytes).value_or("");
}

std::vector<fs::path> VisibleFolders(const Options& options, const Folders& folders) {
  std::vector<fs::path> visible = options.share;
  visible.insert(visible.end(), options.wipe.begin(), options.wipe.end());
  visible.push_back(folders.scratch);
  if (folders.home_lock.valid()) visible.push_back(folders.home);
  if (!options.home_template.empty()) visible.push_back(options.home_template);
  return visible;
}

absl::StatusOr<Site> Settle(const Options& options, const Folders& folders, bool in_namespaces) {
  Site site{.scratch = folders.scratch, .home = folders.home};
  if (in_namespaces) RETURN_IF_ERROR(EnterNamespaces());
  if (in_namespaces && options.user) {
    ASSIGN_OR_RETURN(site.private_folders,
                     MakeTemporaryFoldersPrivate(*options.user, VisibleFolders(options, folders)));
    RETURN_IF_ERROR(NameUser(*options.user, site.home));
  } else if (!options.attached() && options.connect.empty()) {
    LogInfo("the desktop is not fully isolated",
            {{"shared", in_namespaces ? "/tmp, /var/tmp, /dev/shm"
                                      : "/tmp, /var/tmp, /dev/shm, processes, System V IPC"},
             {"user", options.user ? "its own" : "the executor's"}});
  }
  if (options.user) {
    if (options.attached()) site.authority = CallersAuthority();
    RETURN_IF_ERROR(BecomeUser(*options.user));
  }
  // After the change of user, which resets both. The first keeps the desktop's programs from
  // tracing this process or taking its socket.
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  return site;
}

// Not valid if a signal ends the host first.
absl::StatusOr<UniqueFd> Connect(const fs::path& path, EventLoop& loop) {
  ASSIGN_OR_RETURN(const sockaddr_un address, host_channel::SocketAddress(path));
  LogInfo("waiting for the executor", {{"socket", path.native()}});
  do {
    UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
        0) {
      return connection;
    }
  } while (loop.Await({}, SteadyNow() + kConnectInterval) != EventLoop::Wake::kInterrupted);
  return UniqueFd();
}

// Sets `descriptor` if one goes with the reply.
wire::HostReply Answer(const wire::HostRequest& request, Desktop& desktop, UniqueFd& descriptor) {
  wire::HostReply reply;
  if (request.has_start_browser()) {
    if (absl::StatusOr<Browser::Started> started = desktop.StartBrowser(); started.ok()) {
      reply.set_downloads(ToValidUtf8(started->downloads.native()));
      descriptor = std::move(started->socket);
    } else {
      reply.set_error(std::string(started.status().message()));
    }
  } else if (request.has_find_file()) {
    if (const absl::StatusOr<fs::path> file = desktop.FindFile(request.find_file()); file.ok()) {
      reply.set_file(ToValidUtf8(file->native()));
    } else {
      reply.set_error(std::string(file.status().message()));
    }
  } else if (!request.has_reset()) {
    *reply.mutable_result() = desktop.Perform(request.action());
  } else if (absl::StatusOr<wire::HostDisplay> display = desktop.Reset(); display.ok()) {
    *reply.mutable_display() = *std::move(display);
  } else {
    reply.set_reset_error(std::string(display.status().message()));
  }
  return reply;
}

}  // namespace

absl::Status Serve(const Options& options, const Folders& folders, bool in_namespaces) {
  ASSIGN_OR_RETURN(Site site, Settle(options, folders, in_namespaces));
  Processes processes;
  EventLoop loop(processes);
  UniqueFd socket(options.channel_fd);
  if (!options.connect.empty()) {
    ASSIGN_OR_RETURN(socket, Connect(options.connect, loop));
    if (!socket.valid()) return absl::OkStatus();
  }
  const Channel channel(std::move(socket));
  loop.Serve(channel, /*outlast_sigterm=*/!options.connect.empty());
  Desktop desktop(options, std::move(site), processes, loop);
  while (const std::optional<wire::HostRequest> request = loop.NextRequest()) {
    UniqueFd descriptor;
    const wire::HostReply reply = Answer(*request, desktop, descriptor);
    if (!channel.Send(reply, SteadyNow() + kSendTimeout, descriptor.get()).ok()) break;
  }
  return desktop.EndPrograms();
}

void ReportFailure(const Options& options, const absl::Status& failure) {
  LogError("the desktop host failed", {{"error", failure.message()}});
  if (options.channel_fd < 0) return;
  wire::HostReply reply;
  reply.set_reset_error(std::string(failure.message()));
  Channel(UniqueFd(options.channel_fd)).Send(reply, SteadyNow()).IgnoreError();
}

}  // namespace steadyhand::desktop_host
