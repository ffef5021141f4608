#include "clients/cli/batch/runner.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/batch/results.h"
#include "clients/cli/batch/survey.h"
#include "clients/cli/waits.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli::batch {
namespace {

bool HasNothingAhead(const Row& row, const Options& options) {
  return !IsDue(row, options) && !row.standing.IsUnderWay();
}

// The waits of `now` that `before` did not have, each with how to end it.
std::string NewWaits(const v1::Session& before, const v1::Session& now, const Location& location) {
  std::string text;
  for (const v1::OpenWait& wait : now.waits()) {
    if (std::ranges::count(before.waits(), wait.id(), &v1::OpenWait::id) > 0) continue;
    text += Describe(wait) + HowToRespond(now.name(), wait, location);
  }
  return text;
}

}  // namespace

bool IsDue(const Row& row, const Options& options) {
  return row.standing.outcome == Outcome::kNotSubmitted ||
         (options.retry_failed && row.standing.CanBeRetried());
}

Runner::Runner(const Options& options, const Submitter& submitter, std::vector<Row>& rows)
    : options_(options),
      submitter_(submitter),
      rows_(rows),
      progress_(std::ranges::count_if(
                    rows, [&](const Row& row) { return HasNothingAhead(row, options); }),
                std::ssize(rows)) {}

absl::Status Runner::Run() {
  // A file that cannot be written comes to light before anything is submitted.
  RETURN_IF_ERROR(Save());
  for (Row& row : rows_) {
    const Outcome outcome = row.standing.outcome;
    if (IsDue(row, options_)) {
      due_.push_back(&row);
      continue;
    }
    if (row.standing.IsUnderWay()) under_way_.push_back(&row);
    if (outcome == Outcome::kWaiting || outcome == Outcome::kFailed ||
        outcome == Outcome::kCancelled || outcome == Outcome::kInDoubt) {
      progress_.Tell(row, NewWaits({}, row.standing.session, options_.location));
    }
  }
  absl::Status status = Work();
  progress_.ClearBar();
  if (unsaved_) status.Update(Save());
  return status;
}

absl::Status Runner::Work() {
  while (true) {
    RETURN_IF_ERROR(SubmitWhileThereIsRoom());
    if (due_.empty() && under_way_.empty()) return absl::OkStatus();
    if (unsaved_ && SteadyNow() >= next_save_) RETURN_IF_ERROR(Save());
    progress_.DrawBar(std::ssize(under_way_));
    // At most 50 calls a second, however many sessions there are.
    const absl::Duration pause =
        std::max(absl::Milliseconds(250), absl::Milliseconds(20) * under_way_.size());
    if (!Pause(pause, submitter_.patience.stop)) return absl::UnavailableError("interrupted");
    RETURN_IF_ERROR(LookAtSessions());
  }
}

absl::Status Runner::SubmitWhileThereIsRoom() {
  while (!due_.empty() && std::ssize(under_way_) < options_.parallel &&
         !submitter_.patience.stop.stop_requested()) {
    Row& row = *due_.front();
    absl::StatusOr<Standing> standing = submitter_.Submit(row);
    if (ReasonOf(standing.status()) == reasons::kQueueFull) {
      // The end of one of our own sessions will make room.
      queue_full_since_ =
          under_way_.empty() ? std::min(queue_full_since_, SteadyNow()) : SteadyNow();
      if (!under_way_.empty() || SteadyNow() - queue_full_since_ < options_.reconnect_time) break;
    }
    RETURN_IF_ERROR(Annotate(standing.status(), absl::StrCat(options_.file, ":", row.line)));
    queue_full_since_ = absl::InfiniteFuture();
    due_.pop_front();
    if (standing->session.name() != row.standing.session.name()) ++submitted_;
    Update(row, *std::move(standing));
    if (row.standing.IsUnderWay()) under_way_.push_back(&row);
  }
  return absl::OkStatus();
}

absl::Status Runner::LookAtSessions() {
  for (Row* row : under_way_) {
    ASSIGN_OR_RETURN(
        Standing standing,
        ReadStanding(submitter_.planner, row->standing.session.name(), submitter_.patience));
    Update(*row, std::move(standing));
  }
  std::erase_if(under_way_, [](const Row* row) { return !row->standing.IsUnderWay(); });
  return absl::OkStatus();
}

void Runner::Update(Row& row, Standing standing) {
  const std::string waits = NewWaits(row.standing.session, standing.session, options_.location);
  unsaved_ = unsaved_ || standing.outcome != row.standing.outcome || !standing.IsUnderWay();
  row.standing = std::move(standing);
  if (!row.standing.IsUnderWay()) {
    progress_.Finish(row);
  } else if (!waits.empty()) {
    progress_.Tell(row, waits);
  }
}

absl::Status Runner::Save() {
  const absl::Time start = SteadyNow();
  RETURN_IF_ERROR(WriteResults(options_.results, rows_));
  unsaved_ = false;
  // So that rewriting a large file takes a twentieth of the time at most.
  next_save_ = start + (SteadyNow() - start) * 20;
  return absl::OkStatus();
}

}  // namespace steadyhand::cli::batch
