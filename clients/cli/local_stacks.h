#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "clients/cli/options.h"
#include "services/local/stack/stack.h"

// The stacks that commands start for themselves. They keep their history in the user's state
// folder: in `local`, and in `local-2` and so on for runs that overlap.
namespace steadyhand::cli {

// $XDG_STATE_HOME/steadyhand, or ~/.local/state/steadyhand.
absl::StatusOr<std::filesystem::path> StateFolder();

// Starts a stack in `options.dir`, and tells the user of its restarts and its limits.
absl::StatusOr<std::unique_ptr<local::Stack>> StartStack(local::Stack::Options options,
                                                         const std::stop_token& stop);

// For a person: a link that signs in once to that page of the console, or else why there is none.
std::string LinkTo(const local::Stack& stack, const std::string& page);

enum class Overlap : uint8_t {
  kUseAnotherFolder,
  // For a request id or a routine, which only one database knows.
  kWaitForFirstFolder,
};

// Starts a stack for one run.
absl::StatusOr<std::unique_ptr<local::Stack>> StartOwnStack(local::Stack::Options options,
                                                            Overlap overlap,
                                                            const std::stop_token& stop);

// The folder that such a stack has unless runs overlap.
absl::StatusOr<std::filesystem::path> FirstOwnStackFolder();

// The folders in which such stacks have kept history.
absl::StatusOr<std::vector<std::filesystem::path>> OwnStackFolders();

// A recorder, with the stack that had to be started for it, if any.
struct HistorySource {
  Target recorder;
  std::unique_ptr<local::Stack> stack;
};

// Uses the stack that runs in `dir`, or else starts just its database and a recorder.
absl::StatusOr<HistorySource> OpenHistory(const std::filesystem::path& dir);

}  // namespace steadyhand::cli
