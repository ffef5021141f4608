// The part of `Computer` that waits for a new program's window.

#include <algorithm>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/executor/computer/settle_rules.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kDefaultWindowTimeout = absl::Seconds(30);
constexpr absl::Duration kLongestWindowTimeout = absl::Seconds(300);
// A window that is off the screen appears without drawing anything.
constexpr absl::Duration kWindowCheckInterval = absl::Milliseconds(100);

}  // namespace

absl::StatusOr<Performed> Computer::Parts::Launch(const v1::Launch& launch,
                                                  absl::FunctionRef<v1::ActionResult()> start,
                                                  const ViewSettings& view,
                                                  const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  const absl::Duration timeout =
      launch.has_window_timeout() ? FromProto(launch.window_timeout()) : kDefaultWindowTimeout;
  if (timeout < absl::ZeroDuration() || timeout > kLongestWindowTimeout) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "cannot wait %g s for a window. Choose 0 to %g s.", absl::ToDoubleSeconds(timeout),
        absl::ToDoubleSeconds(kLongestWindowTimeout)));
  }
  ASSIGN_OR_RETURN(const std::vector<Change> earlier, UpdateScreen());
  ASSIGN_OR_RETURN(std::vector<WindowId> known, desktop->Windows());
  guard.BeginAction();
  const absl::Cleanup end_action = [&] { guard.EndAction(false); };
  Settler settler(*desktop, screen, earlier, RuleAfterLaunch(view.settle));
  Performed performed = {start()};
  if (performed.result.outcome() != v1::OUTCOME_DONE) return performed;
  if (timeout > absl::ZeroDuration()) {
    if (const absl::Status shown = AwaitNewWindow(std::move(known), timeout, settler, stop);
        !shown.ok()) {
      performed.result.set_outcome(v1::OUTCOME_FAILED);
      Remark(performed, absl::StrCat("the program was started, but ", shown.message()));
    }
  }
  Finish(performed, settler, view, stop);
  return performed;
}

absl::Status Computer::Parts::AwaitNewWindow(std::vector<WindowId> known, absl::Duration timeout,
                                             Settler& settler, const std::stop_token& stop) const {
  const absl::Time deadline = SteadyNow() + timeout;
  while (!stop.stop_requested()) {
    const absl::Duration left = deadline - SteadyNow();
    ASSIGN_OR_RETURN(std::vector<WindowId> windows, desktop->Windows());
    const auto is_new = [&](WindowId window) { return std::ranges::count(known, window) == 0; };
    if (std::ranges::any_of(windows, is_new)) return absl::OkStatus();
    if (left <= absl::ZeroDuration()) {
      return absl::DeadlineExceededError(
          absl::StrCat("no new window appeared within ", absl::FormatDuration(timeout)));
    }
    // The id of a window that has closed may be given to the new one.
    known = std::move(windows);
    RETURN_IF_ERROR(settler.Observe(std::min(left, kWindowCheckInterval), stop));
  }
  return absl::CancelledError("the wait for its window was stopped on request");
}

}  // namespace steadyhand::executor
