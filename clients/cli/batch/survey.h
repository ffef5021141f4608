#pragma once

#include <string>
#include <vector>

#include "clients/cli/batch/rows.h"
#include "clients/cli/connection.h"

// Asks the services what earlier runs of a batch have done. Nothing of that is kept in a file.
namespace steadyhand::cli::batch {

// Of the session `name`, or of its newest retry.
absl::StatusOr<Standing> ReadStanding(const Planner& planner, std::string name,
                                      const Patience& patience);

// Likewise for what the row's request made. `kNotSubmitted` if it has had no effect.
absl::StatusOr<Standing> LookUp(const Planner& planner, const Row& row, const Patience& patience);

// Sets each row's standing. Unless `options.accept_changes`, FAILED_PRECONDITION if the file
// contradicts what was submitted: a row has other values, or rows are new while others are gone,
// so that the new ones may be those.
absl::Status Survey(const Planner& planner, const Options& options, std::vector<Row>& rows,
                    const std::stop_token& stop);

}  // namespace steadyhand::cli::batch
