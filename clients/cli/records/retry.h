#pragma once

#include <string>
#include <vector>

#include "clients/cli/records/batch.h"
#include "clients/cli/spec.h"

namespace steadyhand::cli {

struct RetryOptions : BatchOptions {
  SpecFlags changes;
  // Paths of fields to empty first.
  std::vector<std::string> clear;
};

// `steadyhand retry`.
absl::StatusOr<ExitCode> RetrySessions(const RetryOptions& options);

}  // namespace steadyhand::cli
