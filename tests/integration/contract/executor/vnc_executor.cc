#include "tests/integration/contract/executor/vnc_executor.h"

#include <map>

namespace steadyhand::testing {
namespace {

std::vector<std::string> WithFlagsFor(const executor::VncOptions& options,
                                      std::vector<std::string> flags) {
  const std::map<std::string, std::string> values = {{"--vnc", options.address},
                                                     {"--vnc-password-file", options.password_file},
                                                     {"--vnc-ca-file", options.ca_file},
                                                     {"--vnc-cert-file", options.certificate_file},
                                                     {"--vnc-key-file", options.key_file}};
  for (const auto& [flag, value] : values) {
    if (!value.empty()) flags.insert(flags.end(), {flag, value});
  }
  return flags;
}

}  // namespace

VncExecutor::VncExecutor(const VncStage& stage, const std::vector<std::string>& flags,
                         const std::string& listen)
    : ExecutorProcess(WithFlagsFor(stage.options, flags), listen) {}

void VncExecutor::BeginSession() {
  if (!Eventually([&] { return Status().state() == v1::EXECUTOR_STATE_IDLE; }, kStagePatience))
    throw std::runtime_error("the executor is not idle: " + Status().problem());
  session_ += "a";
  batches_.emplace(Must(Acquire(session_)));
}

void VncExecutor::EndSession() { Release(session_); }

wire::BatchReport VncExecutor::Report(const std::string& action) {
  Must(Renew(batches_->lease()));
  return Must(ExecutorProcess::Perform(batches_->Next({action})));
}

std::string VncExecutor::Screenshot() {
  const v1::ActionResult result = Perform("screenshot {}");
  if (!result.has_frame()) throw std::runtime_error("no screenshot: " + result.message());
  return result.frame().image().sha256();
}

}  // namespace steadyhand::testing
