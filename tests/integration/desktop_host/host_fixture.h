#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "services/executor/host_client/host_client.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

using executor::HostClient;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

v1::Action ShellAction(const std::string& command, absl::Duration timeout = absl::Seconds(100));

// The real host behind the real client. A test adjusts `options_` and then starts it.
class HostTest : public ::testing::Test {
 protected:
  HostTest();

  void Start();
  // For tests that need no X server: the host never opens a display that it attaches to.
  void StartWithoutDisplay();
  // Makes a root's test start the host without privileges, so also without namespaces.
  void UseOrdinaryUser();

  v1::ActionResult Perform(const v1::Action& action) { return Must(host_->Perform(action, {})); }
  v1::ActionResult Bash(const std::string& command) { return Perform(ShellAction(command)); }
  // The output of a command that must succeed.
  std::string Output(const std::string& command);

  // The host's processes and its desktop's, as seen from outside, with `words` in their arguments.
  std::vector<pid_t> Processes(const std::string& words = "") const;

  // Everyone can write here, and commands know it as $SHARED.
  std::filesystem::path shared() const { return temp_.path() / "shared"; }

  TempDir temp_;
  std::string mark_ = "TEST_MARK=" + RandomHex(8);
  executor::HostOptions options_;
  std::unique_ptr<HostClient> host_;
  HostClient::Display display_;
};

}  // namespace steadyhand::testing
