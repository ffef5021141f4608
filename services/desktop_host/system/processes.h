#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <set>

#include <absl/status/statusor.h>

#include "services/lib/process/child.h"

namespace steadyhand::desktop_host {

// Every descendant of this process, which adopts their orphans. There is one for each process.
class Processes {
 public:
  Processes();

  // The program runs until it ends or EndAll is called, whether or not the handle is kept.
  absl::StatusOr<std::shared_ptr<process::Child>> Start(const process::Command& command);

  // Collects those that have ended, and returns their ids.
  std::set<pid_t> Reap();

  // Kills and collects all of them, however they have detached themselves, and returns their ids.
  absl::StatusOr<std::set<pid_t>> EndAll();

 private:
  std::map<pid_t, std::shared_ptr<process::Child>> started_;
};

std::set<pid_t> ChildrenOf(pid_t parent);

// Kills `root` and its descendants, except the `spared` ones and theirs.
void KillTree(pid_t root, const std::set<pid_t>& spared);

}  // namespace steadyhand::desktop_host
