// The part of `Computer` that carries out one action.

#include "services/lib/session/actions.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>

#include "services/executor/computer/clipboard.h"
#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/executor/computer/settle_rules.h"
#include "services/lib/base/status.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::executor {
namespace {

// Keeps a stop under a second.
constexpr absl::Duration kReleaseTimeout = absl::Milliseconds(700);

absl::Status CheckRegion(const v1::Region& region, image::Size screen) {
  if (region.x() >= 0 && region.y() >= 0 && region.width() > 0 && region.height() > 0 &&
      region.width() <= screen.width - region.x() &&
      region.height() <= screen.height - region.y()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "cannot zoom into %dx%d pixels at (%d, %d) on a %dx%d screen. Choose a region that is not "
      "empty and lies on the screen.",
      region.width(), region.height(), region.x(), region.y(), screen.width, screen.height));
}

// Whether the action was chosen by looking at the screen, and would go wrong on another one.
bool DependsOnSize(const v1::Action& action) {
  return action.has_zoom() ||
         (SendsInput(action) && !action.has_key_up() && !action.has_button_up());
}

}  // namespace

absl::StatusOr<Performed> Computer::Parts::Perform(const v1::Action& action,
                                                   const ViewSettings& view,
                                                   const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  if (action.has_cursor_position()) return ReportPointer();
  if (action.has_observe()) return Observe(action.observe(), view, stop);
  if (action.has_read_clipboard()) return ReportClipboard(*desktop);
  if (action.has_write_clipboard()) {
    RETURN_IF_ERROR(PutOnClipboard(*desktop, action.write_clipboard().text()));
    return Ended(v1::OUTCOME_DONE);
  }
  if (action.has_screenshot()) {
    RETURN_IF_ERROR(screen.UpdatePixels());
    Performed performed = Ended(v1::OUTCOME_DONE);
    AttachScreenshot(performed, view);
    return performed;
  }
  ASSIGN_OR_RETURN(const std::vector<Change> earlier, UpdateScreen());
  if (desktop->size() != shown_size && DependsOnSize(action)) {
    Performed performed =
        Refused(absl::AbortedError("the action was meant for a screen of another size"));
    AttachScreenshot(performed, view);
    return performed;
  }
  if (action.has_zoom()) return Zoom(action.zoom().region(), view);

  ASSIGN_OR_RETURN(const gesture::Gesture gesture, gesture::Parse(action, desktop->size()));
  RETURN_IF_ERROR(input.Check(gesture));
  if (action.paste().has_text()) RETURN_IF_ERROR(PutOnClipboard(*desktop, action.paste().text()));
  if (SendsInput(action)) guard.BeginAction();
  const absl::Cleanup end_action = [&] {
    if (SendsInput(action)) guard.EndAction(action.has_move());
  };
  Settler settler(*desktop, screen, earlier, RuleAfter(gesture, view.settle));
  absl::Status sent = input.Send(gesture, {stop, [&] { return settler.Rest(stop); }});
  if (absl::IsUnavailable(sent)) return Ended(v1::OUTCOME_UNKNOWN, sent.message());
  if (absl::IsFailedPrecondition(sent)) {
    RETURN_IF_ERROR(desktop->RestoreKeyboard());
    return sent;
  }
  // Nothing settles after a stop, and an application that misses the release keeps the keys down.
  if (absl::IsCancelled(sent) && action.press_keys().has_hold()) {
    desktop->AwaitApplication(kReleaseTimeout, {}).IgnoreError();
  }
  Performed performed = Ended(sent.ok() ? v1::OUTCOME_DONE : v1::OUTCOME_FAILED, sent.message());
  Finish(performed, settler, view, stop);
  // Only a lost display fails this, which the next action reports.
  desktop->RestoreKeyboard().IgnoreError();
  return performed;
}

absl::StatusOr<std::vector<Change>> Computer::Parts::UpdateScreen() {
  ASSIGN_OR_RETURN(std::vector<Change> changes, screen.Update());
  for (const Change& change : guard.TakeChanges()) changes.push_back(change);
  return changes;
}

absl::StatusOr<Performed> Computer::Parts::Zoom(const v1::Region& region,
                                                const ViewSettings& view) {
  RETURN_IF_ERROR(CheckRegion(region, desktop->size()));
  Performed performed = Ended(v1::OUTCOME_DONE);
  Attach(performed, observation::ToRect(region),
         image::Fit({region.width(), region.height()}, ImageSize(view)));
  return performed;
}

absl::StatusOr<Performed> Computer::Parts::ReportPointer() const {
  ASSIGN_OR_RETURN(const Point pointer, desktop->PointerPosition());
  Performed performed = Ended(v1::OUTCOME_DONE);
  performed.result.mutable_cursor()->set_x(pointer.x);
  performed.result.mutable_cursor()->set_y(pointer.y);
  return performed;
}

}  // namespace steadyhand::executor
