#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/integration/contract/suite/stage.h"
#include "tests/integration/executor/executor_process.h"

namespace steadyhand::testing {

// A real steadyhand-executor on a stage's server, with one session at a time.
class VncExecutor : public ExecutorProcess {
 public:
  VncExecutor(const VncStage& stage, const std::vector<std::string>& flags,
              const std::string& listen = "127.0.0.1:0");

  void BeginSession();
  void EndSession();
  // A batch of one action, in protobuf's text format.
  wire::BatchReport Report(const std::string& action);
  v1::ActionResult Perform(const std::string& action) { return Report(action).results(0); }
  // The digest of the screen's picture.
  std::string Screenshot();

 private:
  std::string session_ = "sessions/a";
  std::optional<Batches> batches_;
};

}  // namespace steadyhand::testing
