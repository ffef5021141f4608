#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "clients/cli/options.h"

namespace steadyhand::cli {

struct DemoOptions {
  // Uses the user's key and a real model instead of the stand-in.
  bool live = false;
  // Empty: a new folder under the user's state folder.
  std::string screenshots;
  // As in `RunOptions`.
  bool keep = false;
};

// `steadyhand demo`: has a form filled in, and succeeds only if its application got the right
// values.
absl::StatusOr<ExitCode> Demo(const DemoOptions& options);

}  // namespace steadyhand::cli
