#include "clients/cli/long_call.h"

#include <optional>
#include <thread>

#include <absl/strings/str_cat.h>

#include "clients/cli/busy.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli {
namespace {

void KeepLooking(const Planner& planner, const std::string& name, const LongCallOptions& options,
                 const std::stop_token& stop) {
  v1::GetSessionRequest request;
  request.set_name(name);
  for (absl::Duration pause = absl::Milliseconds(300); Pause(pause, stop);
       pause = absl::Seconds(1)) {
    const auto now = rpc::Call(planner.stub(), &Planner::Stub::GetSession, request, {.stop = stop});
    if (now.ok()) options.on_look(*now);
  }
}

}  // namespace

absl::Status Persist(const Planner& planner, const std::string& session,
                     const LongCallOptions& options,
                     absl::FunctionRef<absl::Status(const rpc::CallOptions&)> attempt) {
  std::jthread onlooker;
  if (options.on_look) {
    onlooker = std::jthread(
        [&](const std::stop_token& stop) { KeepLooking(planner, session, options, stop); });
  }
  const std::stop_token& stop = options.limit.stop;
  const absl::Time deadline = SteadyNow() + options.limit.timeout;
  std::optional<absl::Time> lost_time;
  absl::Duration pause;
  do {
    const absl::Time start = SteadyNow();
    absl::Status status = attempt({.timeout = deadline - start, .stop = stop});
    if (!IsTransient(status) && !IsBusy(status)) return status;
    pause = RetryDelayOf(status).value_or(rpc::kRetryPause);
    if (stop.stop_requested()) break;
    const absl::Time now = SteadyNow();
    if (!lost_time || now - start > kLongestFailedTry) lost_time = now;
    const bool late = now + pause >= deadline;
    if (late && !absl::IsUnavailable(status)) {
      return absl::DeadlineExceededError("there was no answer in time");
    }
    if (late || now - *lost_time >= options.reconnect_time) {
      return absl::UnavailableError(
          absl::StrCat("cannot reach ", planner.peer(), ": ", status.message()));
    }
  } while (Pause(pause, stop));
  return absl::CancelledError("interrupted");
}

bool MayHaveArrived(const absl::Status& error) {
  return ExitCodeOf(error) != ExitCode::kBadInput || absl::IsUnauthenticated(error);
}

absl::StatusOr<v1::Session> ReadSession(const Planner& planner, const std::string& name,
                                        const Patience& patience) {
  v1::GetSessionRequest request;
  request.set_name(name);
  return planner.Call(&Planner::Stub::GetSession, request, patience);
}

}  // namespace steadyhand::cli
