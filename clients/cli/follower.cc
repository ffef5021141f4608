#include "clients/cli/follower.h"

#include <iostream>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/busy.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {

Follower::Follower(const Planner& planner, Location location, std::string name, bool quiet)
    : planner_(planner),
      location_(std::move(location)),
      name_(std::move(name)),
      quiet_(quiet),
      transcript_(quiet ? nowhere_ : std::cout) {}

absl::Status Follower::Follow(absl::Duration reconnect_time, const rpc::CallOptions& limit) {
  const absl::Cleanup stop_prompting = [this] { prompt_.reset(); };
  const absl::Time deadline = SteadyNow() + limit.timeout;
  std::optional<absl::Time> lost_time;
  absl::Duration pause;
  do {
    const absl::Time start = SteadyNow();
    bool answered = false;
    absl::Status status = WatchOnce({.timeout = deadline - start, .stop = limit.stop}, answered);
    transcript_.EndLine();
    if (HasEnded(session())) return absl::OkStatus();
    if (limit.stop.stop_requested()) break;
    if (SteadyNow() >= deadline) return absl::DeadlineExceededError(name_ + " has not ended yet");
    if (!status.ok() && !IsTransient(status) && !IsBusy(status)) return status;
    pause = RetryDelayOf(status).value_or(rpc::kRetryPause);
    if (!lost_time || answered || SteadyNow() - start > kLongestFailedTry) {
      lost_time = SteadyNow();
      Note("Lost the planner. Reconnecting for up to " + FormatElapsed(reconnect_time) + ".");
    }
    if (SteadyNow() - *lost_time >= reconnect_time) {
      return absl::UnavailableError(
          absl::StrCat("cannot reach ", planner_.peer(), ": ", status.message(),
                       "\nThe session may still be running. Try: ", InvokedAs(), " watch ", name_));
    }
  } while (Pause(pause, limit.stop));
  return absl::CancelledError("stopped watching " + name_);
}

absl::Status Follower::WatchOnce(const rpc::CallOptions& limit, bool& answered) {
  v1::WatchSessionRequest request;
  request.set_name(name_);
  request.set_after_sequence(session().last_sequence());
  const auto on_item = [&](const v1::WatchSessionResponse& item) {
    answered = true;
    if (item.has_event()) Add(item.event());
    if (item.has_live_text()) transcript_.Add(item.live_text());
  };
  return rpc::Stream(planner_.stub(), &Planner::Stub::WatchSession, request, on_item, limit);
}

void Follower::Add(const v1::Event& event) {
  if (event.has_wait_ended() || event.has_session_ended()) prompt_.reset();
  transcript_.Add(event);
  if (event.has_wait_started()) {
    prompt_.emplace(planner_, location_, name_, event.wait_started().wait(), !quiet_);
  }
}

ExitCode ExitCodeOf(const v1::Session& session) {
  return session.state() == v1::SESSION_STATE_SUCCEEDED ? ExitCode::kSucceeded : ExitCode::kFailed;
}

}  // namespace steadyhand::cli
