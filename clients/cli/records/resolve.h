#pragma once

#include <string>

#include "clients/cli/records/batch.h"

namespace steadyhand::cli {

struct ResolveOptions : BatchOptions {
  bool posted = false;
  bool not_posted = false;
  std::string note;
};

// `steadyhand resolve`.
absl::StatusOr<ExitCode> Resolve(const ResolveOptions& options);

}  // namespace steadyhand::cli
