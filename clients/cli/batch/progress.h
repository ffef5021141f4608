#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "clients/cli/batch/rows.h"

namespace steadyhand::cli::batch {

// "5 rows: 3 succeeded, 1 failed, 1 in doubt".
std::string Tally(const std::vector<Row>& rows);

// A line on standard output for each row that ends, and below them a bar on standard error if that
// is a terminal.
class Progress {
 public:
  // `done` of the `total` rows had ended before.
  Progress(int64_t done, int64_t total);
  // For a row that has ended in this run.
  void Finish(const Row& row);
  // For any row, with further lines.
  void Tell(const Row& row, const std::string& more = "");
  void DrawBar(int64_t under_way);
  void ClearBar();

 private:
  const bool at_terminal_;
  const absl::Time start_;
  const int64_t done_before_;
  const int64_t total_;
  int64_t done_;
  std::string bar_;
};

}  // namespace steadyhand::cli::batch
