#pragma once

#include <deque>
#include <vector>

#include "clients/cli/batch/progress.h"
#include "clients/cli/batch/submitter.h"

namespace steadyhand::cli::batch {

// Whether a run is to submit the row, for the first time or as a retry.
bool IsDue(const Row& row, const Options& options);

// Submits the rows that are due, a few at a time, and follows all sessions to their end.
class Runner {
 public:
  // The rows have been surveyed. All arguments must outlive the runner.
  Runner(const Options& options, const Submitter& submitter, std::vector<Row>& rows);

  // Keeps the results file up to date, however it ends. After an error or a stop request, the
  // sessions go on without it.
  absl::Status Run();

  int64_t submitted() const { return submitted_; }

 private:
  absl::Status Work();
  absl::Status SubmitWhileThereIsRoom();
  absl::Status LookAtSessions();
  void Update(Row& row, Standing standing);
  absl::Status Save();

  const Options& options_;
  const Submitter& submitter_;
  std::vector<Row>& rows_;
  std::deque<Row*> due_;
  std::vector<Row*> under_way_;
  Progress progress_;
  int64_t submitted_ = 0;
  bool unsaved_ = false;
  absl::Time next_save_;
  absl::Time queue_full_since_ = absl::InfiniteFuture();
};

}  // namespace steadyhand::cli::batch
