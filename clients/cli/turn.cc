#include "clients/cli/turn.h"

#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/reasons.h"

namespace steadyhand::cli {

Turn::Turn(const TurnOptions& options, const Target& target, std::string name)
    : options_(options),
      planner_(target),
      name_(std::move(name)),
      request_id_(RequestIdOr(options.request_id)) {}

absl::StatusOr<Turn> Turn::Begin(const TurnOptions& options) {
  ASSIGN_OR_RETURN(const std::string name, ParseSessionName(options.session));
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  Turn turn(options, target, name);
  RETURN_IF_ERROR(ReadSession(turn.planner_, name).status());
  return turn;
}

LongCallOptions Turn::Waiting(const std::stop_token& stop) const {
  auto tell = [this, told = std::string()](const v1::Session& session) mutable {
    std::string news = DescribeDelay(session);
    for (const v1::OpenWait& wait : session.waits()) {
      news += HowToRespond(name_, wait, options_.location);
    }
    if (std::exchange(told, news) != news && !news.empty()) {
      Note(absl::StripTrailingAsciiWhitespace(news));
    }
  };
  return {options_.reconnect_time, {.timeout = options_.timeout, .stop = stop}, std::move(tell)};
}

absl::Status Turn::Explain(const absl::Status& error) const {
  // As when a repeat names a screenshot that the first call has overwritten.
  if (ReasonOf(error) == reasons::kRequestIdReused) {
    return WithReason(
        absl::UnavailableError(absl::StrCat(
            "an earlier call with --request-id ", ShellWord(request_id_),
            " differed from this one, and may have taken effect. This one sent nothing.\nBefore "
            "you use another id, see: ",
            InvokedAs(), " history ", name_)),
        kUnanswered);
  }
  if (!MayHaveArrived(error)) return error;
  return WithReason(
      absl::UnavailableError(absl::StrCat(
          error.message(), "\nIt may have taken effect, or may still do so. For its answer, with ",
          "no risk of doing it twice,\nrepeat the command with --request-id ",
          ShellWord(request_id_))),
      kUnanswered);
}

}  // namespace steadyhand::cli
