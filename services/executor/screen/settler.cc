#include "services/executor/screen/settler.h"

#include <algorithm>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor {
namespace {

// Leaves the processor to an application that draws without pause.
constexpr absl::Duration kLookInterval = absl::Milliseconds(4);
// Two frames of a browser.
constexpr absl::Duration kRestQuiet = absl::Milliseconds(35);
constexpr absl::Duration kLongestRest = absl::Milliseconds(300);

Settled Busy() {
  return {v1::SETTLING_STILL_CHANGING,
          "The application is busy and may not have read the input yet."};
}

}  // namespace

Settler::Settler(Desktop& desktop, Screen& screen, const std::vector<Change>& earlier,
                 const SettleRule& rule)
    : desktop_(desktop),
      screen_(screen),
      rule_(rule),
      before_(rule.ended_by == FirstChange::kEffect ? screen.bitmap() : Bitmap()),
      activity_(earlier) {}

absl::Status Settler::Observe(absl::Duration timeout, const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + timeout;
  Pause(std::min(last_look_ + kLookInterval, deadline) - SteadyNow(), stop);
  ASSIGN_OR_RETURN(const std::vector<Change> changes,
                   screen_.AwaitDrawing(deadline - SteadyNow(), stop));
  last_look_ = SteadyNow();
  activity_.Record(changes, last_look_);
  return absl::OkStatus();
}

absl::Status Settler::Rest(const std::stop_token& stop) {
  RETURN_IF_ERROR(desktop_.AwaitApplication(kLongestRest, stop).status());
  const absl::Time start = SteadyNow();
  while (!stop.stop_requested()) {
    const absl::Time changed = std::max(start, activity_.last_change().value_or(start));
    const absl::Duration left = std::min(changed + kRestQuiet, start + kLongestRest) - SteadyNow();
    if (left <= absl::ZeroDuration()) break;
    RETURN_IF_ERROR(Observe(left, stop));
  }
  return absl::OkStatus();
}

absl::StatusOr<Settled> Settler::Settle(const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + rule_.timeout;
  ASSIGN_OR_RETURN(const bool answered, desktop_.AwaitApplication(rule_.timeout, stop));
  if (!answered && !stop.stop_requested() && rule_.timeout > absl::ZeroDuration()) return Busy();
  ASSIGN_OR_RETURN(const Point pointer, desktop_.PointerPosition());
  const absl::Time start = SteadyNow();
  absl::Time wake = start;
  while (!stop.stop_requested()) {
    // Judging by the time before the look, a thread that was held up cannot mistake that for quiet.
    const absl::Time now = SteadyNow();
    RETURN_IF_ERROR(Observe(wake - now, stop));
    const absl::Time settle_time = SettleTime(start, now, pointer);
    if (now >= settle_time) {
      if (!rule_.confirms_quiet || SteadyNow() >= deadline) return Report();
      const std::optional<absl::Time> changed = activity_.last_change();
      ASSIGN_OR_RETURN(const bool idle, desktop_.AwaitApplication(deadline - now, stop));
      if (stop.stop_requested()) break;
      if (!idle) return Busy();
      RETURN_IF_ERROR(Observe(absl::ZeroDuration(), stop));
      if (activity_.last_change() == changed) return Report();
      continue;
    }
    if (now >= deadline) {
      if (!activity_.last_change()) return Report();
      break;
    }
    wake = std::min(settle_time, deadline);
  }
  return Settled{v1::SETTLING_STILL_CHANGING};
}

absl::Time Settler::SettleTime(absl::Time start, absl::Time now, Point pointer) const {
  const absl::Time patience_ends = start + rule_.first_change;
  const std::optional<absl::Time> changed = activity_.last_change();
  if (!changed) return patience_ends;
  const image::BitmapView pixels = screen_.bitmap().view();
  const bool large =
      activity_.changed_pixels() * 10 >= int64_t{pixels.size.width} * pixels.size.height;
  const absl::Time quiet_ends =
      std::max(*changed, start) + (large ? rule_.quiet_after_large_change : rule_.quiet);
  // Pictures are compared only when that decides the matter.
  if (rule_.ended_by == FirstChange::kAny || quiet_ends >= patience_ends || now < quiet_ends)
    return quiet_ends;
  const bool has_effect = rule_.ended_by == FirstChange::kEffect &&
                          activity_.ShowsEffect(before_.view(), pixels, pointer);
  return has_effect ? quiet_ends : patience_ends;
}

Settled Settler::Report() const {
  Settled settled = {activity_.last_change() ? v1::SETTLING_SETTLED : v1::SETTLING_UNCHANGED};
  // No position is given, because the model may see the screen at another scale.
  if (!activity_.AmbientSpots().empty())
    settled.remark = "Something small, such as a spinner, keeps moving.";
  return settled;
}

}  // namespace steadyhand::executor
