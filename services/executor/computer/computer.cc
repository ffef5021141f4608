#include "services/executor/computer/computer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/executor/computer/settle_rules.h"
#include "services/executor/desktop/desktop.h"
#include "services/executor/input/input.h"
#include "services/executor/screen/screen.h"
#include "services/executor/screen/settler.h"
#include "services/executor/staleness/stale_guard.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr int kLongestImageSide = 8192;
constexpr absl::Duration kDefaultWindowTimeout = absl::Seconds(30);
constexpr absl::Duration kLongestWindowTimeout = absl::Seconds(300);
// A window that is off the screen appears without drawing anything.
constexpr absl::Duration kWindowCheckInterval = absl::Milliseconds(100);

v1::Size SizeProto(image::Size size) {
  v1::Size proto;
  proto.set_width(size.width);
  proto.set_height(size.height);
  return proto;
}

// Adds a sentence to the result's message.
void Remark(Performed& performed, absl::string_view sentence) {
  if (sentence.empty()) return;
  std::string& message = *performed.result.mutable_message();
  absl::StrAppend(&message, message.empty() ? "" : " ", ToValidUtf8(sentence),
                  absl::EndsWith(sentence, ".") ? "" : ".");
}

Performed Ended(v1::Outcome outcome, absl::string_view sentence = "") {
  Performed performed = {MakeResult(outcome)};
  Remark(performed, sentence);
  return performed;
}

Performed Refused(const absl::Status& why) {
  Performed performed = Ended(v1::OUTCOME_REFUSED, why.message());
  Remark(performed, "No input was sent.");
  return performed;
}

Performed Timed(const std::stop_token& stop,
                absl::FunctionRef<absl::StatusOr<Performed>()> perform) {
  if (stop.stop_requested())
    return Ended(v1::OUTCOME_SKIPPED, "stopped on request before it began");
  const absl::Time start = SteadyNow();
  absl::StatusOr<Performed> result = perform();
  Performed performed = result.ok() ? *std::move(result) : Refused(result.status());
  *performed.result.mutable_duration() = ToProto(SteadyNow() - start);
  return performed;
}

absl::Status CheckImageSize(const v1::Size& size) {
  const auto [least, most] = std::minmax({size.width(), size.height()});
  if (least > 0 ? most <= kLongestImageSide : least == 0 && most == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("cannot make %dx%d screenshots. Choose sides of 1 to %d pixels.",
                      size.width(), size.height(), kLongestImageSide));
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

// Where the gesture presses, drops or points. Empty for the keyboard.
std::vector<Point> PointsOf(const gesture::Gesture& gesture, Point pointer) {
  if (const auto* click = std::get_if<gesture::Click>(&gesture))
    return {click->point.value_or(pointer)};
  if (const auto* scroll = std::get_if<gesture::Scroll>(&gesture))
    return {scroll->point.value_or(pointer)};
  if (const auto* drag = std::get_if<gesture::Drag>(&gesture))
    return {drag->path.front(), drag->path.back()};
  if (const auto* move = std::get_if<gesture::Move>(&gesture)) return {move->point};
  if (std::holds_alternative<gesture::SetButton>(gesture)) return {pointer};
  return {};
}

}  // namespace

struct Computer::Parts {
  explicit Parts(std::unique_ptr<Desktop> owned)
      : desktop(std::move(owned)),
        screen(*desktop),
        input(*desktop),
        guard(*desktop, screen),
        shown_size(desktop->size()) {}

  // An error means that nothing was sent.
  absl::StatusOr<Performed> Perform(const v1::Action& action, const ViewSettings& view,
                                    const std::stop_token& stop);
  absl::StatusOr<Performed> Launch(const v1::Launch& launch,
                                   absl::FunctionRef<v1::ActionResult()> start,
                                   const ViewSettings& view, const std::stop_token& stop);

  absl::StatusOr<std::optional<Performed>> RefuseIfStale(const v1::Action& action,
                                                         const Basis& basis,
                                                         const ViewSettings& view,
                                                         const std::stop_token& stop);

  // Copies the screen, and returns what has lately changed by itself.
  absl::StatusOr<std::vector<Change>> UpdateScreen();
  absl::StatusOr<Performed> Zoom(const v1::Region& region, const ViewSettings& view);
  absl::StatusOr<Performed> ReportPointer() const;
  absl::Status AwaitNewWindow(std::vector<WindowId> known, absl::Duration timeout, Settler& settler,
                              const std::stop_token& stop) const;
  // Adds the settled screen to a result.
  void Finish(Performed& performed, Settler& settler, const ViewSettings& view,
              const std::stop_token& stop);
  void AttachScreenshot(Performed& performed, const ViewSettings& view);
  void Attach(Performed& performed, image::Rect area, image::Size size);
  image::Size ImageSize(const ViewSettings& view) const;

  std::unique_ptr<Desktop> desktop;
  Screen screen;
  Input input;
  StaleGuard guard;
  // The size that the caller knows of.
  image::Size shown_size;
};

absl::StatusOr<Performed> Computer::Parts::Perform(const v1::Action& action,
                                                   const ViewSettings& view,
                                                   const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  if (action.has_cursor_position()) return ReportPointer();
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

absl::StatusOr<std::optional<Performed>> Computer::Parts::RefuseIfStale(
    const v1::Action& action, const Basis& basis, const ViewSettings& view,
    const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckImageSize(view.image_size));
  ASSIGN_OR_RETURN(const gesture::Gesture gesture, gesture::Parse(action, shown_size));
  ASSIGN_OR_RETURN(const Point pointer, desktop->PointerPosition());
  const Aim aim = {PointsOf(gesture, pointer), basis.approved, pointer};
  ASSIGN_OR_RETURN(const std::string difference,
                   guard.FindDifference(basis.frame_sha256, aim, stop));
  if (difference.empty() || stop.stop_requested()) return std::nullopt;

  Performed performed = Refused(absl::AbortedError(
      absl::StrCat("The screen has changed since the screenshot on which this action was ",
                   basis.approved ? "approved: " : "chosen: ", difference)));
  Remark(performed, "Look at the new screenshot, and decide again.");
  performed.result.set_refusal(v1::REFUSAL_STALE_SCREEN);
  Settler settler(*desktop, screen, guard.TakeChanges(), RuleAfter(gesture::Wait{}, view.settle));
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
  guard.Remember([&] {
    Attach(performed, {0, 0, size.width, size.height}, ImageSize(view));
    return performed.result.frame().image().sha256();
  });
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
  *frame.mutable_size() = SizeProto(size);
  *frame.mutable_native_size() = SizeProto({area.width, area.height});
}

image::Size Computer::Parts::ImageSize(const ViewSettings& view) const {
  if (view.image_size.width() == 0) return screen.bitmap().size;
  return {view.image_size.width(), view.image_size.height()};
}

Computer::Computer(std::unique_ptr<Desktop> desktop)
    : parts_(std::make_unique<Parts>(std::move(desktop))) {}

Computer::~Computer() { ReleaseHeldInput(); }

v1::Size Computer::screen_size() const { return SizeProto(parts_->desktop->size()); }

std::set<v1::Capability> Computer::capabilities() const {
  std::set<v1::Capability> all = {v1::CAPABILITY_COMPUTER};
  if (parts_->desktop->knows_windows()) all.insert(v1::CAPABILITY_WINDOWS);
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

v1::ActionResult Computer::PerformAside(absl::FunctionRef<v1::ActionResult()> perform) {
  parts_->guard.BeginAction();
  v1::ActionResult result = perform();
  parts_->guard.EndAction(false);
  return result;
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
