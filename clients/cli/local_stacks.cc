#include "clients/cli/local_stacks.h"

#include <cstdlib>

#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/local/stack/gateway.h"

namespace steadyhand::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxOwnStacks = 16;
constexpr absl::Duration kLockCheckInterval = absl::Milliseconds(100);
constexpr absl::Duration kLongestWaitForTurn = absl::Hours(1);
constexpr absl::Duration kLongestWaitForHistory = absl::Minutes(2);

fs::path OwnStackFolder(const fs::path& state, int number) {
  return state / (number == 1 ? "local" : absl::StrCat("local-", number));
}

Target RecorderOf(const local::Endpoints& endpoints) {
  return {endpoints.recorder, {.api_key = endpoints.api_key}};
}

}  // namespace

absl::StatusOr<fs::path> StateFolder() {
  for (const auto& [variable, below] :
       {std::pair{"XDG_STATE_HOME", "steadyhand"}, {"HOME", ".local/state/steadyhand"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') return fs::path(folder) / below;
  }
  return absl::FailedPreconditionError(
      "there is no place for the history: set HOME or XDG_STATE_HOME to an absolute path");
}

absl::StatusOr<std::unique_ptr<local::Stack>> StartStack(local::Stack::Options options,
                                                         const std::stop_token& stop) {
  options.on_death = Note;
  // It has nothing to serve without a planner, which checks its keys.
  options.gateway = options.planners > 0;
  ASSIGN_OR_RETURN(auto stack, local::Stack::Start(options, stop));
  if (!local::Stack::SeparatesDesktops()) {
    Note(
        "The desktops are not separated from you or from each other: their programs run as your "
        "user,\nand can read your files and keys. Started as root, each gets a user of its own.");
  }
  return stack;
}

std::string LinkTo(const local::Stack& stack, const std::string& page) {
  const absl::StatusOr<std::string> link = local::ConsoleLink(stack.endpoints(), page);
  return link.ok() ? *link : "none: " + OneLine(link.status().message(), 300);
}

absl::StatusOr<std::unique_ptr<local::Stack>> StartOwnStack(local::Stack::Options options,
                                                            Overlap overlap,
                                                            const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const fs::path state, StateFolder());
  const int folders = overlap == Overlap::kUseAnotherFolder ? kMaxOwnStacks : 1;
  const absl::Time deadline = SteadyNow() + kLongestWaitForTurn;
  for (bool told = false; SteadyNow() < deadline; told = true) {
    for (int number = 1; number <= folders; ++number) {
      options.dir = OwnStackFolder(state, number);
      auto stack = StartStack(options, stop);
      if (!absl::IsAlreadyExists(stack.status())) return stack;
    }
    if (!told) Note("Waiting for another local run to end.");
    if (!Pause(kLockCheckInterval, stop)) return absl::CancelledError("interrupted");
  }
  return absl::UnavailableError("other local runs did not end within " +
                                FormatElapsed(kLongestWaitForTurn));
}

absl::StatusOr<fs::path> FirstOwnStackFolder() {
  ASSIGN_OR_RETURN(const fs::path state, StateFolder());
  return OwnStackFolder(state, 1);
}

absl::StatusOr<std::vector<fs::path>> OwnStackFolders() {
  ASSIGN_OR_RETURN(const fs::path state, StateFolder());
  std::vector<fs::path> folders;
  for (int number = 1; number <= kMaxOwnStacks; ++number) {
    const local::Folder folder(OwnStackFolder(state, number));
    if (folder.HasHistory()) folders.push_back(folder.path());
  }
  return folders;
}

absl::StatusOr<HistorySource> OpenHistory(const fs::path& dir) {
  const local::Folder folder(dir);
  if (!folder.HasHistory()) return absl::NotFoundError(dir.string() + " holds no history");
  const absl::Time deadline = SteadyNow() + kLongestWaitForHistory;
  while (true) {
    const absl::StatusOr<local::Endpoints> running = folder.FindEndpoints();
    // A stack without a planner is another reader's, and about to stop.
    if (running.ok() && !running->planner.empty()) return HistorySource{RecorderOf(*running)};
    auto stack = local::Stack::Start({.dir = dir, .planners = 0, .executors = 0});
    if (stack.ok()) return HistorySource{RecorderOf((*stack)->endpoints()), *std::move(stack)};
    if (!absl::IsAlreadyExists(stack.status()) || SteadyNow() > deadline) return stack.status();
    Pause(kLockCheckInterval, {});
  }
}

}  // namespace steadyhand::cli
