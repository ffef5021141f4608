#include <iostream>

#include <absl/strings/str_cat.h>
#include <grpc/support/log.h>

#include "clients/cli/commands/invoke.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"

namespace steadyhand::cli {
namespace {

ExitCode Main(int argc, char** argv) {
  // gRPC would log each failed handshake, whose cause our own error gives once.
  if (Variable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args*) {});
  const absl::StatusOr<ExitCode> outcome = Invoke(argc, argv, STEADYHAND_VERSION);
  const bool written = static_cast<bool>(std::cout.flush());
  if (!outcome.ok()) {
    Note(absl::StrCat("steadyhand: ", outcome.status().message()));
    if (ReasonOf(outcome.status()) == reasons::kKeyMissing) Note("Set STEADYHAND_API_KEY.");
    return ExitCodeOf(outcome.status());
  }
  if (written) return *outcome;
  Note("steadyhand: cannot write to standard output");
  return ExitCode::kFailed;
}

}  // namespace
}  // namespace steadyhand::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(steadyhand::cli::Main(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "steadyhand: " << error.what() << '\n';
    return static_cast<int>(steadyhand::cli::ExitCode::kFailed);
  }
}
