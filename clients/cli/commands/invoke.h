#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "clients/cli/options.h"

namespace steadyhand::cli {

// Parses the flags, and runs the command that they name.
absl::StatusOr<ExitCode> Invoke(int argc, char** argv, const std::string& version);

}  // namespace steadyhand::cli
