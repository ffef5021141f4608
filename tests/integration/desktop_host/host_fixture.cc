#include "tests/integration/desktop_host/host_fixture.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include "services/lib/session/time.h"

namespace steadyhand::testing {

namespace fs = std::filesystem;

v1::Action ShellAction(const std::string& command, absl::Duration timeout) {
  v1::Action action;
  action.mutable_shell()->set_command(command);
  *action.mutable_shell()->mutable_timeout() = ToProto(timeout);
  return action;
}

HostTest::HostTest() {
  fs::create_directory(shared());
  fs::permissions(shared(), fs::perms::all);
  options_.program = ProgramPath("steadyhand-desktop-host");
  options_.share = {shared()};
  options_.environment = {mark_, "SHARED=" + shared().string()};
}

void HostTest::Start() {
  host_ = Must(HostClient::Spawn(options_));
  display_ = Must(host_->Reset({}));
}

void HostTest::StartWithoutDisplay() {
  options_.display = ":59999";
  options_.environment.push_back("HOME=" + shared().string());
  Start();
}

void HostTest::UseOrdinaryUser() {
  if (geteuid() != 0) return;
  // A copy, because that user may be unable to enter the checkout.
  fs::copy_file(options_.program, temp_.path() / "steadyhand-desktop-host");
  options_.program = temp_.path() / "unprivileged";
  Must(WriteFile(options_.program,
                 "#!/bin/sh\nexec setpriv --reuid 61001 --regid 61001 --clear-groups "
                 "\"${0%/*}/steadyhand-desktop-host\" \"$@\"\n",
                 0755));
}

std::string HostTest::Output(const std::string& command) {
  const v1::ActionResult result = Bash(command);
  EXPECT_TRUE(result.outcome() == v1::OUTCOME_DONE && result.exit_status() == 0)
      << command << "\n"
      << result.DebugString();
  return result.output();
}

std::vector<pid_t> HostTest::Processes(const std::string& words) const {
  std::vector<pid_t> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry.path().filename().native(), &pid)) continue;
    const std::string arguments = ReadFile(entry.path() / "cmdline").value_or("");
    const std::string variables = ReadFile(entry.path() / "environ").value_or("");
    if (absl::StrContains(arguments + variables, mark_) && absl::StrContains(arguments, words)) {
      found.push_back(pid);
    }
  }
  return found;
}

}  // namespace steadyhand::testing
