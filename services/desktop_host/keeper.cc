#include "services/desktop_host/keeper.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cerrno>

#include "services/desktop_host/folders.h"
#include "services/desktop_host/server.h"
#include "services/desktop_host/system/event_loop.h"
#include "services/desktop_host/system/isolation.h"
#include "services/desktop_host/system/processes.h"
#include "services/lib/base/log.h"

namespace steadyhand::desktop_host {
namespace {

// For a server that was told to end, before it is killed.
constexpr unsigned kGraceSeconds = 10;

sigset_t KeeperSignals() {
  sigset_t signals = HostSignals();
  sigaddset(&signals, SIGALRM);
  return signals;
}

int ExitStatus(const Options& options, const absl::Status& status) {
  if (!status.ok()) ReportFailure(options, status);
  return status.ok() ? 0 : 1;
}

// Passes signals on until the server has ended, and returns its exit status.
int AwaitServer(pid_t server, const Options& options) {
  const sigset_t signals = KeeperSignals();
  int status = 0;
  while (waitpid(server, &status, WNOHANG) == 0) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal < 0 || signal == SIGCHLD) continue;
    kill(server, signal == SIGALRM ? SIGKILL : signal);
    if (signal != SIGTERM || options.connect.empty()) alarm(kGraceSeconds);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int Keep(const Options& options, const Folders& folders) {
  Processes processes;
  // Programs on somebody's display need its shared memory, and a reset command its processes.
  const bool in_namespaces = !options.attached() && PreparePidNamespace();
  const pid_t server = fork();
  if (server < 0) return ExitStatus(options, absl::ErrnoToStatus(errno, "cannot fork"));
  if (server == 0) {
    const int status = ExitStatus(options, Serve(options, folders, in_namespaces));
    // The keeper may have been killed.
    RemoveFolders(folders);
    _exit(status);
  }
  if (options.channel_fd >= 0) close(options.channel_fd);
  const int status = AwaitServer(server, options);
  if (const absl::Status ended = processes.EndAll().status(); !ended.ok()) {
    LogError("a program of the desktop is left", {{"error", ended.message()}});
  }
  return status;
}

}  // namespace

int RunHost(const Options& options) {
  const sigset_t signals = KeeperSignals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  prctl(PR_SET_DUMPABLE, 0);
  umask(022);

  const absl::StatusOr<Options> checked = Checked(options);
  if (!checked.ok()) {
    ReportFailure(options, checked.status());
    return 2;
  }
  const absl::StatusOr<Folders> folders = MakeFolders(*checked);
  if (!folders.ok()) return ExitStatus(options, folders.status());
  const int status = getpid() == 1
                         ? ExitStatus(options, Serve(*checked, *folders, /*in_namespaces=*/false))
                         : Keep(*checked, *folders);
  RemoveFolders(*folders);
  return status;
}

}  // namespace steadyhand::desktop_host
