#include "services/desktop_host/system/processes.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::desktop_host {
namespace {

constexpr absl::Duration kEndTimeout = absl::Seconds(20);
constexpr absl::Duration kFreezeTimeout = absl::Milliseconds(300);

// Newest first, as far as ids tell.
std::vector<pid_t> AllProcesses() {
  std::vector<pid_t> pids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    pid_t pid = 0;
    if (absl::SimpleAtoi(entry->path().filename().native(), &pid)) pids.push_back(pid);
  }
  std::ranges::sort(pids, std::greater());
  return pids;
}

std::optional<pid_t> ParentOf(pid_t pid) {
  const absl::StatusOr<std::string> stat = ReadFile(absl::StrCat("/proc/", pid, "/stat"));
  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const size_t name_end = stat.ok() ? stat->rfind(')') : std::string::npos;
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::string_view(*stat).substr(name_end), absl::MaxSplits(' ', 3));
  pid_t parent = 0;
  if (fields.size() < 3 || !absl::SimpleAtoi(fields[2], &parent)) return std::nullopt;
  return parent;
}

bool HasChildren() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

// Only children are aimed at, because their ids cannot pass to a stranger before we reap them.
// Their own children become ours for the next round.
void KillChildren() {
  if (getpid() == 1) {
    kill(-1, SIGKILL);
    return;
  }
  for (const pid_t pid : AllProcesses()) {
    if (ParentOf(pid) != getpid()) continue;
    // A group dies at once, so forking does not outrun this.
    if (const pid_t group = getpgid(pid); group > 1 && getsid(pid) != getsid(0)) {
      kill(-group, SIGKILL);
    }
    kill(pid, SIGKILL);
  }
}

void AwaitChildSignal(absl::Duration timeout) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  const timespec limit = absl::ToTimespec(timeout);
  sigtimedwait(&signals, nullptr, &limit);
}

}  // namespace

Processes::Processes() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

absl::StatusOr<std::shared_ptr<process::Child>> Processes::Start(const process::Command& command) {
  ASSIGN_OR_RETURN(process::Child child, process::Child::Start(command));
  const pid_t pid = child.pid();
  return started_[pid] = std::make_shared<process::Child>(std::move(child));
}

std::set<pid_t> Processes::Reap() {
  std::set<pid_t> ended;
  while (true) {
    siginfo_t info{};
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || info.si_pid == 0) {
      return ended;
    }
    // Keeps a stream of short-lived orphans from holding up the caller for ever.
    if (!ended.insert(info.si_pid).second) return ended;
    if (const auto started = started_.extract(info.si_pid)) {
      started.mapped()->Wait(kEndTimeout);
    } else {
      waitpid(info.si_pid, nullptr, __WALL);
    }
  }
}

absl::StatusOr<std::set<pid_t>> Processes::EndAll() {
  const absl::Time deadline = SteadyNow() + kEndTimeout;
  std::set<pid_t> ended;
  while (HasChildren()) {
    if (SteadyNow() > deadline) {
      return absl::DeadlineExceededError(absl::StrCat("a program of the desktop was still there ",
                                                      absl::FormatDuration(kEndTimeout),
                                                      " after it was killed"));
    }
    KillChildren();
    AwaitChildSignal(absl::Milliseconds(5));
    ended.merge(Reap());
  }
  return ended;
}

std::set<pid_t> ChildrenOf(pid_t parent) {
  std::set<pid_t> children;
  for (const pid_t pid : AllProcesses()) {
    if (ParentOf(pid) == parent) children.insert(pid);
  }
  return children;
}

void KillTree(pid_t root, const std::set<pid_t>& spared) {
  // Freeze first: the children of a killed process could no longer be told from other orphans.
  std::set<pid_t> frozen = {root};
  kill(root, SIGSTOP);
  const absl::Time deadline = SteadyNow() + kFreezeTimeout;
  size_t known = 0;
  do {
    known = frozen.size();
    std::vector<pid_t> pids = AllProcesses();
    std::ranges::reverse(pids);
    for (const pid_t pid : pids) {
      if (frozen.contains(pid) || spared.contains(pid)) continue;
      if (!frozen.contains(ParentOf(pid).value_or(0))) continue;
      kill(pid, SIGSTOP);
      frozen.insert(pid);
    }
  } while (frozen.size() > known && SteadyNow() < deadline);
  for (const pid_t pid : frozen) kill(pid, SIGKILL);
}

}  // namespace steadyhand::desktop_host
