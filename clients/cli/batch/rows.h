#pragma once

#include <string>
#include <vector>

#include "clients/cli/batch/batch.h"
#include "clients/cli/batch/job.h"
#include "clients/cli/batch/standing.h"

namespace steadyhand::cli::batch {

struct Row {
  int line = 0;
  // For `Job::Fill`.
  std::vector<std::string> values;
  // The values that tell it from other rows, for people.
  std::string key;
  // Follows from the batch's name and the key alone. The recorder keeps request ids for good, which
  // is why no row is submitted twice. So this derivation must never change.
  std::string request_id;
  // Of the columns in use and their exact values.
  std::string digest;
  Standing standing;

  // Whether its session was made from other values, or from other columns.
  bool IsEdited() const;
};

// Reads and checks all rows of `options.file`. The error lists the bad ones, each with its file and
// line.
absl::StatusOr<std::vector<Row>> ReadRows(std::string_view bytes, const Options& options,
                                          const Job& job);

// With the batch's labels.
v1::SessionSpec SpecOf(const Row& row, const Job& job, const std::string& batch);

// The first 20, each on a line of its own after a line break, and how many more there are.
std::string ListSome(const std::vector<std::string>& lines);

}  // namespace steadyhand::cli::batch
