#pragma once

#include <string>
#include <vector>

#include "services/lib/process/child.h"
#include "services/local/stack/stack.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"
#include "tests/support_model/stand_in.h"

namespace steadyhand::testing {

// A local stack, in a folder that its desktop can see. Given a task with the word "probe", the
// model has the desktop's shell run probe.sh from `shared_`. Any other task is done at once.
class TrustTest : public ::testing::Test {
 protected:
  TrustTest();

  const local::Endpoints& endpoints() const { return stack_->endpoints(); }
  const local::Folder& folder() const { return stack_->folder(); }
  pid_t PidOf(const std::string& process) const;
  // The value that a process of the stack was given for a flag.
  std::string FlagOf(const std::string& process, const std::string& flag) const;

  // Runs one of our programs with the stack's variables, as far as `changes` leave them.
  process::Finished Run(std::vector<std::string> arguments,
                        process::Environment changes = {}) const;
  // Runs `steadyhand` so, and returns its standard output and error together.
  std::string Cli(std::vector<std::string> arguments, int exit_code = 0,
                  process::Environment changes = {}) const;
  // Returns the whole standard output of `keys create`, less its line break.
  std::string MakeKey(const std::string& tenant, const std::string& owner,
                      const std::string& roles) const;

  TempDir shared_;
  StandIn model_;
  std::unique_ptr<local::Stack> stack_;
};

inline process::Environment WithKey(const std::string& key) {
  return {{"STEADYHAND_API_KEY", key}};
}

}  // namespace steadyhand::testing
