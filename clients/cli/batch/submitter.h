#pragma once

#include <string>

#include "clients/cli/batch/rows.h"
#include "clients/cli/connection.h"

namespace steadyhand::cli::batch {

// Makes the sessions of rows. Each call is safe to repeat, also from another run at the same time.
struct Submitter {
  // A row's first session, or the retry of its failed one. An error is not about this row alone,
  // or needs the file or the spec to be mended. The reason QUEUE_FULL comes at once.
  absl::StatusOr<Standing> Submit(const Row& row) const;

  const Planner& planner;
  const Job& job;
  std::string batch;
  Patience patience;
};

}  // namespace steadyhand::cli::batch
