#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "services/desktop_host/shell/bounded_output.h"
#include "services/desktop_host/system/event_loop.h"
#include "services/desktop_host/system/processes.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::desktop_host {

// One session's persistent bash, started when it is first needed.
//
// Bash reads its script from a socket and writes each exit status back to it, while a command's
// output goes to a FIFO of that command alone. So no output can pass for a status, and a background
// job cannot write into a later command's result.
class Shell {
 public:
  // `folder` is for the FIFOs and for long outputs.
  Shell(Processes& processes, EventLoop& loop, process::Environment environment,
        std::filesystem::path folder);

  v1::ActionResult Run(const v1::Shell& action);

 private:
  absl::Status Start();
  absl::StatusOr<v1::ActionResult> Execute(const std::string& command, absl::Duration timeout);
  // Feeds bash the script and gathers output until the command is over, one way or another.
  v1::ActionResult Follow(absl::string_view script, int output_fd, absl::Duration timeout,
                          BoundedOutput& output);
  // Kills bash, and those of its descendants that do not stem from the `spared` children.
  void Kill(const std::set<pid_t>& spared);

  Processes& processes_;
  EventLoop& loop_;
  process::Environment environment_;
  std::filesystem::path folder_;
  std::shared_ptr<process::Child> bash_;
  UniqueFd socket_;
  int long_outputs_ = 0;
};

}  // namespace steadyhand::desktop_host
