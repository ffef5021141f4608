#include "services/executor/computer/computer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/executor/computer/clipboard.h"
#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/executor/computer/settle_rules.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr int kLongestImageSide = 8192;
constexpr absl::Duration kDefaultWindowTimeout = absl::Seconds(30);
constexpr absl::Duration kLongestWindowTimeout = absl::Seconds(300);
// A window that is off the screen appears without drawing anything.
constexpr absl::Duration kWindowCheckInterval = absl::Milliseconds(100);

Performed Timed(const std::stop_token& stop,
                absl::FunctionRef<absl::StatusOr<Performed>()> perform) {
  if (stop.stop_requested()) return StoppedBeforeItBegan();
  const absl::Time start = SteadyNow();
  absl::StatusOr<Performed> result = perform();
  Performed performed = result.ok() ? *std::move(result) : Refused(result.status());
  *performed.result.mutable_duration() = ToProto(SteadyNow() - start);
  return performed;
}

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

absl::Status CheckImageSize(const v1::Size& size) {
  const auto [least, most] = std::minmax({size.width(), size.height()});
  if (least > 0 ? most <= kLongestImageSide : least == 0 && most == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("cannot make %dx%d screenshots. Choose sides of 1 to %d pixels.",
                      size.width(), size.height(), kLongestImageSide));
}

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
  Performed performed = Ended(sent.ok() ? v1::OUTCOME_DONE : v1::OUTCOME_FAILED, sent.message());
  Finish(performed, settler, view, stop);
  // Only a lost display fails this, which the next action reports.
  desktop->RestoreKeyboard().IgnoreError();
  return performed;
}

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

absl::StatusOr<std::vector<Change>> Computer::Parts::UpdateScreen() {
  ASSIGN_OR_RETURN(std::vector<Change> changes, screen.Update());
  for (const Change& change : guard.TakeChanges()) changes.push_back(change);
  return changes;
}

absl::StatusOr<Performed> Computer::Parts::Zoom(const v1::Region& region,
                                                const ViewSettings& view) {
  RETURN_IF_ERROR(CheckRegion(region, desktop->size()));
  Performed performed = Ended(v1::OUTCOME_DONE);
  Attach(performed, {region.x(), region.y(), region.width(), region.height()},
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

void Computer::Parts::Finish(Performed& performed, Settler& settler, const ViewSettings& view,
                             const std::stop_token& stop) {
  const absl::StatusOr<Settled> settled = settler.Settle(stop);
  if (settled.ok()) {
    performed.result.set_settling(settled->settling);
    Remark(performed, settled->remark);
  }
  if (const absl::Status captured = screen.Update().status(); captured.ok()) {
    AttachScreenshot(performed, view);
  } else if (performed.result.outcome() == v1::OUTCOME_DONE) {
    performed.result.set_outcome(v1::OUTCOME_FAILED);
    Remark(performed,
           absl::StrCat(
               "The action was carried out, so do not repeat it, but there is no screenshot: ",
               captured.message()));
  }
}

void Computer::Parts::AttachScreenshot(Performed& performed, const ViewSettings& view) {
  const image::Size size = screen.bitmap().size;
  absl::StatusOr<v1::Front> front;
  guard.Remember(
      [&] {
        Attach(performed, {0, 0, size.width, size.height}, ImageSize(view));
        return performed.result.frame().image().sha256();
      },
      [&](const WindowStack& stack) { front = ReadFront(stack); });
  if (front.ok()) *performed.result.mutable_front() = *std::move(front);
  if (size == shown_size) return;
  Remark(performed,
         absl::StrFormat("The screen has changed from %dx%d to %dx%d; go by the new screenshot.",
                         shown_size.width, shown_size.height, size.width, size.height));
  shown_size = size;
}

void Computer::Parts::Attach(Performed& performed, image::Rect area, image::Size size) {
  const wire::Blob& picture = performed.picture.emplace(screen.Encode(area, size));
  v1::Frame& frame = *performed.result.mutable_frame();
  *frame.mutable_image() = picture.ref();
  *frame.mutable_size() = observation::ToSize(size);
  *frame.mutable_native_size() = observation::ToSize({area.width, area.height});
}

image::Size Computer::Parts::ImageSize(const ViewSettings& view) const {
  if (view.image_size.width() == 0) return screen.bitmap().size;
  return {view.image_size.width(), view.image_size.height()};
}

Computer::Computer(std::unique_ptr<Desktop> desktop)
    : parts_(std::make_unique<Parts>(std::move(desktop))) {}

Computer::~Computer() { ReleaseHeldInput(); }

v1::Size Computer::screen_size() const { return observation::ToSize(parts_->desktop->size()); }

std::set<v1::Capability> Computer::capabilities() const {
  std::set<v1::Capability> all = {v1::CAPABILITY_COMPUTER};
  if (parts_->desktop->knows_windows()) all.insert(v1::CAPABILITY_WINDOWS);
  if (parts_->desktop->has_clipboard()) all.insert(v1::CAPABILITY_CLIPBOARD);
  if (observation::CanReadWords()) all.insert(v1::CAPABILITY_WORDS);
  return all;
}

absl::Status Computer::CheckAlive() { return parts_->desktop->Refresh(); }

absl::StatusOr<WindowNames> Computer::FocusedWindowNames() {
  return parts_->desktop->FocusedWindowNames();
}

Performed Computer::Perform(const v1::Action& action, const ViewSettings& view,
                            const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Perform(action, view, stop); });
}

Performed Computer::Launch(const v1::Launch& launch, absl::FunctionRef<v1::ActionResult()> start,
                           const ViewSettings& view, const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Launch(launch, start, view, stop); });
}

Performed Computer::Expect(const v1::Expect& expect, absl::string_view png,
                           const ViewSettings& view, const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Expect(expect, png, view, stop); });
}

v1::ActionResult Computer::PerformAside(absl::FunctionRef<v1::ActionResult()> perform) {
  parts_->guard.BeginAction();
  v1::ActionResult result = perform();
  parts_->guard.EndAction(false);
  return result;
}

Resolution Computer::Resolve(const std::vector<v1::Action>& actions, const ViewSettings& view,
                             const std::stop_token& stop) {
  return parts_->Resolve(actions, view, stop);
}

std::optional<Performed> Computer::RefuseIfStale(const v1::Action& action, const Basis& basis,
                                                 const ViewSettings& view,
                                                 const std::stop_token& stop) {
  absl::StatusOr<std::optional<Performed>> refusal =
      parts_->RefuseIfStale(action, basis, view, stop);
  return refusal.ok() ? *std::move(refusal) : Refused(refusal.status());
}

bool Computer::WatchScreen() { return parts_->guard.Watch(); }

Hands Computer::hands() {
  const gesture::Keys& held = parts_->input.held_keys();
  Hands hands = {{held.begin(), held.end()}};
  if (const absl::StatusOr<Performed> report = parts_->ReportPointer(); report.ok())
    hands.pointer = report->result.cursor();
  return hands;
}

bool Computer::ReleaseHeldInput() {
  const bool any = parts_->input.ReleaseAll();
  parts_->desktop->RestoreKeyboard().IgnoreError();
  return any;
}

}  // namespace steadyhand::executor
