#include "services/executor/input/input.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor {
namespace {

// Chromium takes two presses within one millisecond for the same press, not a double-click.
constexpr absl::Duration kClickInterval = absl::Milliseconds(10);
// The fewest moves in a drag. Toolkits start one only after several, and drop only after more.
constexpr int kDragSteps = 16;
// The moves at each end of a drag after which the application gets to react.
constexpr size_t kCarefulSteps = 3;
// Applications merge the moves that come within one frame, which would cut a path's corners.
constexpr absl::Duration kDragStepTime = absl::Milliseconds(8);
constexpr int kRepeatsBetweenPings = 10;
constexpr absl::Duration kPingTimeout = absl::Seconds(1);

absl::Status Stopped() { return absl::CancelledError("stopped on request"); }

std::vector<Point> StepsAlong(const std::vector<Point>& path) {
  const int legs = static_cast<int>(path.size()) - 1;
  const int per_leg = (kDragSteps + legs - 1) / legs;
  std::vector<Point> steps;
  for (int leg = 0; leg < legs; ++leg) {
    const Point from = path[leg];
    const Point to = path[leg + 1];
    for (int step = 1; step <= per_leg; ++step) {
      steps.push_back(
          {from.x + (to.x - from.x) * step / per_leg, from.y + (to.y - from.y) * step / per_leg});
    }
  }
  return steps;
}

// Says how far a gesture got. Once something was sent, no error may claim that nothing was.
absl::Status After(const absl::Status& status, size_t done, size_t total, absl::string_view noun) {
  if (status.ok() || (done == 0 && absl::IsFailedPrecondition(status))) return status;
  return {absl::IsFailedPrecondition(status) ? absl::StatusCode::kAborted : status.code(),
          absl::StrFormat("%s, after %d of %d %s", status.message(), done, total, noun)};
}

std::string Names(const gesture::Keys& held) {
  return absl::StrJoin(held, ", ",
                       [](std::string* out, keys::Keysym key) { *out += keys::KeyName(key); });
}

}  // namespace

absl::Status Input::Check(const gesture::Gesture& gesture) const {
  if (std::holds_alternative<gesture::Text>(gesture) && !held_keys_.empty()) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "cannot type while keys are held down. Release %s first.", Names(held_keys_)));
  }
  const auto* chord = std::get_if<gesture::Chord>(&gesture);
  if (chord != nullptr && std::ranges::count(held_keys_, chord->keys.back()) > 0) {
    return absl::FailedPreconditionError(
        absl::StrFormat("cannot press %s while it is held down. Release it first.",
                        keys::KeyName(chord->keys.back())));
  }
  const auto* click = std::get_if<gesture::Click>(&gesture);
  const auto* drag = std::get_if<gesture::Drag>(&gesture);
  if ((click != nullptr && held_buttons_.contains(click->button)) ||
      (drag != nullptr && held_buttons_.contains(drag->button))) {
    return absl::FailedPreconditionError(
        "cannot press a pointer button while it is held down. Release it first.");
  }
  return absl::OkStatus();
}

absl::Status Input::Send(const gesture::Gesture& gesture, const Pace& pace) {
  return std::visit([&](const auto& kind) { return this->Do(kind, pace); }, gesture);
}

bool Input::ReleaseAll() {
  const bool any = !held_keys_.empty() || !held_buttons_.empty();
  // Only a lost display fails these, and it holds nothing.
  for (const Button button : std::exchange(held_buttons_, {}))
    desktop_.SetButton(button, Stroke::kUp).IgnoreError();
  Release(gesture::Keys(held_keys_)).IgnoreError();
  return any;
}

absl::Status Input::Do(const gesture::Click& click, const Pace& /*pace*/) {
  return WhileHolding(click.modifiers, [&] {
    if (click.point) RETURN_IF_ERROR(desktop_.Move(*click.point));
    for (int i = 0; i < click.count; ++i) {
      if (i > 0) Pause(kClickInterval, {});
      RETURN_IF_ERROR(Tap(click.button));
    }
    return absl::OkStatus();
  });
}

absl::Status Input::Do(const gesture::Move& move, const Pace& /*pace*/) {
  return desktop_.Move(move.point);
}

absl::Status Input::Do(const gesture::SetButton& set, const Pace& /*pace*/) {
  const bool changes = set.stroke == Stroke::kDown ? held_buttons_.insert(set.button).second
                                                   : held_buttons_.erase(set.button) > 0;
  return changes ? desktop_.SetButton(set.button, set.stroke) : absl::OkStatus();
}

absl::Status Input::Do(const gesture::Drag& drag, const Pace& pace) {
  return WhileHolding(drag.modifiers, [&] {
    RETURN_IF_ERROR(desktop_.Move(drag.path.front()));
    RETURN_IF_ERROR(desktop_.SetButton(drag.button, Stroke::kDown));
    absl::Status status = Follow(drag.path, pace);
    // Letting go halfway could drop the load on the wrong thing.
    if (!status.ok()) desktop_.Move(drag.path.front()).IgnoreError();
    status.Update(desktop_.SetButton(drag.button, Stroke::kUp));
    return status;
  });
}

absl::Status Input::Follow(const std::vector<Point>& path, const Pace& pace) {
  const std::vector<Point> steps = StepsAlong(path);
  RETURN_IF_ERROR(pace.rest());
  for (size_t i = 0; i < steps.size(); ++i) {
    if (!Pause(kDragStepTime, pace.stop)) {
      return absl::CancelledError("stopped on request; the drag was let go where it began");
    }
    RETURN_IF_ERROR(desktop_.Move(steps[i]));
    if (i < kCarefulSteps || i + kCarefulSteps >= steps.size()) RETURN_IF_ERROR(pace.rest());
  }
  return absl::OkStatus();
}

absl::Status Input::Do(const gesture::Scroll& scroll, const Pace& pace) {
  const Button vertical = scroll.down > 0 ? Button::kWheelDown : Button::kWheelUp;
  const Button horizontal = scroll.right > 0 ? Button::kWheelRight : Button::kWheelLeft;
  return WhileHolding(scroll.modifiers, [&] {
    if (scroll.point) RETURN_IF_ERROR(desktop_.Move(*scroll.point));
    RETURN_IF_ERROR(
        Repeat(std::abs(scroll.down), "vertical notches", pace, [&] { return Tap(vertical); }));
    return Repeat(std::abs(scroll.right), "horizontal notches", pace,
                  [&] { return Tap(horizontal); });
  });
}

absl::Status Input::Do(const gesture::Chord& chord, const Pace& pace) {
  const auto once = [&] {
    if (chord.hold == absl::ZeroDuration()) return Tap(chord.keys);
    return WhileHolding(chord.keys, [&] { return Do(gesture::Wait{chord.hold}, pace); });
  };
  return chord.repeat == 1 ? once() : Repeat(chord.repeat, "presses", pace, once);
}

absl::Status Input::Do(const gesture::SetKeys& set, const Pace& /*pace*/) {
  return set.stroke == Stroke::kDown ? Press(set.keys).status() : Release(set.keys);
}

absl::Status Input::Do(const gesture::Text& text, const Pace& pace) {
  const Typed typed = desktop_.Type(text.characters, pace.stop);
  return After(typed.status, typed.count, text.characters.size(), "characters were sent");
}

absl::Status Input::Do(const gesture::Wait& wait, const Pace& pace) {
  const absl::Time start = SteadyNow();
  if (Pause(wait.duration, pace.stop)) return absl::OkStatus();
  return absl::CancelledError(absl::StrFormat("stopped on request, after %.1f of %g s",
                                              absl::ToDoubleSeconds(SteadyNow() - start),
                                              absl::ToDoubleSeconds(wait.duration)));
}

absl::StatusOr<gesture::Keys> Input::Press(const gesture::Keys& keys) {
  gesture::Keys pressed;
  for (const keys::Keysym key : keys) {
    if (std::ranges::count(held_keys_, key) > 0) continue;
    if (const absl::Status status = desktop_.SetKey(key, Stroke::kDown); !status.ok()) {
      Release(pressed).IgnoreError();
      return After(status, pressed.size(), keys.size(), "keys went down");
    }
    pressed.push_back(key);
    held_keys_.push_back(key);
  }
  return pressed;
}

absl::Status Input::Release(const gesture::Keys& keys) {
  absl::Status status;
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    if (std::erase(held_keys_, *key) > 0) status.Update(desktop_.SetKey(*key, Stroke::kUp));
  }
  return status;
}

absl::Status Input::WhileHolding(const gesture::Keys& keys,
                                 absl::FunctionRef<absl::Status()> body) {
  ASSIGN_OR_RETURN(const gesture::Keys pressed, Press(keys));
  absl::Status status = body();
  status.Update(Release(pressed));
  return status;
}

absl::Status Input::Tap(Button button) {
  RETURN_IF_ERROR(desktop_.SetButton(button, Stroke::kDown));
  return desktop_.SetButton(button, Stroke::kUp);
}

absl::Status Input::Tap(const gesture::Keys& chord) {
  const gesture::Keys leading(chord.begin(), chord.end() - 1);
  return WhileHolding(leading, [&] {
    return After(desktop_.TapKey(chord.back()), leading.size(), chord.size(), "keys went down");
  });
}

absl::Status Input::Repeat(int count, absl::string_view noun, const Pace& pace,
                           absl::FunctionRef<absl::Status()> once) {
  for (int done = 0; done < count; ++done) {
    absl::Status status;
    if (done > 0 && done % kRepeatsBetweenPings == 0)
      status = desktop_.AwaitApplication(kPingTimeout, pace.stop).status();
    if (status.ok()) status = pace.stop.stop_requested() ? Stopped() : once();
    RETURN_IF_ERROR(After(status, done, count, noun));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::executor
