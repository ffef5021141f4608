#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::process {

using Environment = std::map<std::string, std::string>;

Environment CurrentEnvironment();

struct User {
  uid_t uid;
  gid_t gid;
};

struct Command {
  // The program is looked up on the PATH of `environment`. No shell is involved.
  std::vector<std::string> arguments;
  // All of it: nothing else is inherited.
  Environment environment = CurrentEnvironment();
  // Entered before the user changes. Empty: ours.
  std::filesystem::path directory;
  // The child's descriptors, by number, with ours that they copy. It gets no others, and 0, 1
  // and 2 default to /dev/null.
  std::map<int, int> descriptors;
  std::optional<User> user;
  // Sent to the child when the thread that started it ends, so that a killed parent leaves
  // nothing behind. 0: none.
  int parent_death_signal = SIGKILL;
};

// A running program, which leads a session and a process group of its own, with default signal
// handling. Not thread-safe.
class Child {
 public:
  // Fails, naming the program and the cause, if it cannot be executed.
  static absl::StatusOr<Child> Start(const Command& command);

  Child(Child&&) noexcept = default;
  Child& operator=(Child&& other) noexcept;
  // Kills the group of a child that has not been seen to end, and reaps the child.
  ~Child();

  pid_t pid() const { return pid_; }
  // Readable once the child has ended.
  int exit_fd() const { return pid_fd_.get(); }

  // Signals the child alone. Harmless once it has ended.
  void Signal(int signal) const;
  // The exit status, or 128 plus the fatal signal. Nothing if it still runs after `timeout`.
  std::optional<int> Wait(absl::Duration timeout);
  // Sends `signal`, kills the group if `grace` passes, and returns as `Wait` does.
  int Stop(int signal, absl::Duration grace);

 private:
  Child(pid_t pid, UniqueFd pid_fd) : pid_(pid), pid_fd_(std::move(pid_fd)) {}

  pid_t pid_;
  UniqueFd pid_fd_;
  std::optional<int> status_;
};

struct Pipe {
  static absl::StatusOr<Pipe> Open();
  UniqueFd read_end;
  UniqueFd write_end;
};

// Whether `fd` became readable, or reached its end, within `timeout`.
bool AwaitReadable(int fd, absl::Duration timeout);

struct Finished {
  int status;
  // Standard output, with standard error unless the command redirects that. At most 64 MiB.
  std::string output;
};

// Runs a command to its end. DEADLINE_EXCEEDED, with the command killed, after `timeout`.
absl::StatusOr<Finished> Run(Command command, absl::Duration timeout);

}  // namespace steadyhand::process
