#include "clients/cli/batch/standing.h"

#include "services/lib/session/batch_labels.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli::batch {
namespace {

Outcome OutcomeOf(const v1::Session& session) {
  if (IsInDoubt(session)) return Outcome::kInDoubt;
  if (session.resolution().commit() == v1::COMMIT_COMMITTED &&
      session.goals_reached() + 1 >= session.spec().goals_size()) {
    return Outcome::kPosted;
  }
  switch (session.state()) {
    case v1::SESSION_STATE_SUCCEEDED:
      return Outcome::kSucceeded;
    case v1::SESSION_STATE_FAILED:
      return Outcome::kFailed;
    case v1::SESSION_STATE_CANCELLED:
      return Outcome::kCancelled;
    case v1::SESSION_STATE_WAITING:
      return Outcome::kWaiting;
    case v1::SESSION_STATE_QUEUED:
      return Outcome::kQueued;
    default:
      return Outcome::kRunning;
  }
}

}  // namespace

std::string WordsFor(Outcome outcome) {
  switch (outcome) {
    case Outcome::kSucceeded:
      return "succeeded";
    case Outcome::kPosted:
      return "posted";
    case Outcome::kFailed:
      return "failed";
    case Outcome::kCancelled:
      return "cancelled";
    case Outcome::kInDoubt:
      return "in doubt";
    case Outcome::kRefused:
      return "refused";
    case Outcome::kDeleted:
      return "deleted";
    case Outcome::kWaiting:
      return "waiting";
    case Outcome::kRunning:
      return "running";
    case Outcome::kQueued:
      return "queued";
    case Outcome::kNotSubmitted:
      break;
  }
  return "not submitted";
}

Standing Standing::Of(v1::Session session) {
  Standing standing{.outcome = OutcomeOf(session),
                    .commit = CommitOf(session),
                    .message = session.result().message()};
  const auto& labels = session.spec().labels();
  if (labels.contains(kBatchValuesLabel)) standing.digest = labels.at(kBatchValuesLabel);
  session.clear_spec();
  standing.session = std::move(session);
  return standing;
}

bool Standing::IsUnderWay() const {
  return outcome == Outcome::kQueued || outcome == Outcome::kRunning ||
         outcome == Outcome::kWaiting;
}

bool Standing::CanBeRetried() const {
  return outcome == Outcome::kFailed && commit != v1::COMMIT_COMMITTED;
}

}  // namespace steadyhand::cli::batch
