#include "services/executor/browser/page/mouse.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "services/executor/browser/page/keyboard.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {
namespace {

constexpr char kMouseEvent[] = "Input.dispatchMouseEvent";
constexpr int kPixelsPerNotch = 100;
constexpr int kMaxNotches = 1000;
constexpr int kMaxDragPlaces = 256;
constexpr double kGlideStepPixels = 20;
constexpr int kMaxGlideSteps = 10;
// In the order of their bits in MouseEvent.buttons, which is also that of `v1::Button`.
constexpr std::array kButtonNames = {"left", "right", "middle", "back", "forward"};

int IndexOf(v1::Button button) { return std::max<int>(button, v1::BUTTON_LEFT) - 1; }

absl::Status CheckButton(v1::Button button) {
  return v1::Button_IsValid(button) ? absl::OkStatus()
                                    : absl::InvalidArgumentError("There is no such button.");
}

Json MouseEventOf(const Tab& tab, const char* type, const char* button, int modifiers) {
  return {{"type", type},     {"x", tab.pointer.x},          {"y", tab.pointer.y},
          {"button", button}, {"buttons", tab.held_buttons}, {"modifiers", modifiers}};
}

Json DragEventOf(const Tab& tab, const char* type, int modifiers) {
  return {{"type", type},
          {"x", tab.pointer.x},
          {"y", tab.pointer.y},
          {"data", tab.dragged},
          {"modifiers", modifiers}};
}

}  // namespace

absl::Status Mouse::Holding(const google::protobuf::RepeatedPtrField<std::string>& keys,
                            absl::FunctionRef<absl::Status()> gesture) {
  ASSIGN_OR_RETURN(const std::vector<DomKey> held, ParseDomKeys(keys));
  return WithKeysDown(page_, held, [&](int modifiers) {
    modifiers_ = modifiers;
    return gesture();
  });
}

absl::Status Mouse::MoveTo(Spot spot) {
  Tab& tab = page_.tab();
  tab.pointer = spot;
  if (!tab.dragged.is_null()) {
    RETURN_IF_ERROR(
        page_.Send("Input.dispatchDragEvent", DragEventOf(tab, "dragEnter", modifiers_)));
    return page_.Send("Input.dispatchDragEvent", DragEventOf(tab, "dragOver", modifiers_));
  }
  const char* button =
      tab.held_buttons == 0 ? "none" : kButtonNames[std::countr_zero<unsigned>(tab.held_buttons)];
  return page_.Send(kMouseEvent, MouseEventOf(tab, "mouseMoved", button, modifiers_));
}

absl::Status Mouse::Glide(Spot to) {
  const Spot from = page_.tab().pointer;
  const double distance = std::hypot(to.x - from.x, to.y - from.y);
  const int steps = std::clamp(static_cast<int>(distance / kGlideStepPixels), 2, kMaxGlideSteps);
  for (int i = 1; i <= steps; ++i) {
    RETURN_IF_ERROR(
        MoveTo({from.x + (to.x - from.x) * i / steps, from.y + (to.y - from.y) * i / steps}));
  }
  return absl::OkStatus();
}

absl::Status Mouse::Down(v1::Button button, int count) {
  RETURN_IF_ERROR(page_.Obstacle());
  Tab& tab = page_.tab();
  // Otherwise the desktop takes a drag over, and follows its own pointer.
  page_.tabs().connection().Post(tab.session, "Input.setInterceptDrags", {{"enabled", true}});
  tab.held_buttons |= 1 << IndexOf(button);
  Json event = MouseEventOf(tab, "mousePressed", kButtonNames[IndexOf(button)], modifiers_);
  event["clickCount"] = count;
  return page_.Send(kMouseEvent, std::move(event));
}

absl::Status Mouse::Up(v1::Button button, int count) {
  Tab& tab = page_.tab();
  absl::Status sent;
  if (!tab.dragged.is_null()) {
    sent.Update(MoveTo(tab.pointer));
    sent.Update(page_.Send("Input.dispatchDragEvent", DragEventOf(tab, "drop", modifiers_)));
    tab.dragged = nullptr;
    tab.held_buttons = 0;
  } else if (!tab.dialog && !tab.closed) {
    const int held = std::exchange(tab.held_buttons, tab.held_buttons & ~(1 << IndexOf(button)));
    Json event = MouseEventOf(tab, "mouseReleased", kButtonNames[IndexOf(button)], modifiers_);
    event["clickCount"] = count;
    const bool stopped = page_.stop().stop_requested();
    sent = page_.Send(kMouseEvent, std::move(event));
    if (stopped) tab.held_buttons = held;
  }
  if (!sent.ok() || tab.dialog || tab.held_buttons == 0) ReleaseAll(page_.tabs().connection(), tab);
  return sent;
}

void Mouse::ReleaseAll(cdp::Connection& connection, Tab& tab) {
  if (!tab.dragged.is_null()) {
    connection.Post(tab.session, "Input.dispatchDragEvent", DragEventOf(tab, "dragCancel", 0));
    tab.dragged = nullptr;
  }
  while (tab.held_buttons != 0) {
    const int index = std::countr_zero<unsigned>(tab.held_buttons);
    tab.held_buttons &= ~(1 << index);
    connection.Post(tab.session, kMouseEvent,
                    MouseEventOf(tab, "mouseReleased", kButtonNames[index], 0));
  }
  connection.Post(tab.session, "Input.setInterceptDrags", {{"enabled", false}});
}

absl::Status Mouse::Approach(const Locator::Aim& aim) {
  RETURN_IF_ERROR(MoveTo(aim.spot));
  if (aim.element.document == nullptr) return absl::OkStatus();
  // The pointer's arrival can open a menu over the element, or move it.
  const absl::StatusOr<Spot> spot = locator_.SpotOf(aim.element, Locator::Need::kEnabled);
  if (absl::IsNotFound(spot.status())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "The pointer was moved, but no button was pressed. ", spot.status().message()));
  }
  RETURN_IF_ERROR(spot.status());
  return spot->x == aim.spot.x && spot->y == aim.spot.y ? absl::OkStatus() : MoveTo(*spot);
}

absl::Status Mouse::ClickAt(const Locator::Aim& aim) {
  RETURN_IF_ERROR(Approach(aim));
  absl::Status sent = Down(v1::BUTTON_LEFT, 1);
  sent.Update(Up(v1::BUTTON_LEFT, 1));
  return sent;
}

absl::Status Mouse::Click(const v1::Click& click) {
  RETURN_IF_ERROR(CheckButton(click.button()));
  if (!click.has_target()) return absl::InvalidArgumentError("A click needs a target.");
  if (click.count() < 0 || click.count() > 3) {
    return absl::InvalidArgumentError("`count` must be 1 to 3.");
  }
  ASSIGN_OR_RETURN(const Locator::Aim aim, locator_.AimAt(click.target(), Locator::Need::kEnabled));
  return Holding(click.modifiers(), [&] {
    absl::Status sent = Approach(aim);
    for (int count = 1; count <= std::max(click.count(), 1) && sent.ok(); ++count) {
      sent = Down(click.button(), count);
      sent.Update(Up(click.button(), count));
    }
    return sent;
  });
}

absl::Status Mouse::Move(const v1::Move& move) {
  ASSIGN_OR_RETURN(const Locator::Aim aim,
                   locator_.AimAt(move.target(), Locator::Need::kReachable));
  return page_.tab().held_buttons == 0 ? MoveTo(aim.spot) : Glide(aim.spot);
}

absl::Status Mouse::Press(v1::Button button) {
  RETURN_IF_ERROR(CheckButton(button));
  return Down(button, 1);
}

absl::Status Mouse::Release(v1::Button button) {
  RETURN_IF_ERROR(CheckButton(button));
  RETURN_IF_ERROR(page_.Obstacle());
  return Up(button, 1);
}

absl::Status Mouse::Drag(const v1::Drag& drag) {
  RETURN_IF_ERROR(CheckButton(drag.button()));
  if (drag.path_size() < 2 || drag.path_size() > kMaxDragPlaces) {
    return absl::InvalidArgumentError("A drag's path has 2 to 256 places.");
  }
  std::vector<Locator::Aim> path;
  for (const v1::Target& target : drag.path()) {
    ASSIGN_OR_RETURN(path.emplace_back(), locator_.AimAt(target, Locator::Need::kReachable));
  }
  // Looking for a later place may have scrolled an earlier one away.
  for (Locator::Aim& aim : path) {
    if (aim.element.document == nullptr) continue;
    const auto spot = locator_.SpotOf(aim.element, Locator::Need::kReachable);
    RETURN_IF_ERROR(Annotate(spot.status(), "All places of a drag must be in view together"));
    aim.spot = *spot;
  }
  return Holding(drag.modifiers(), [&]() -> absl::Status {
    RETURN_IF_ERROR(MoveTo(path[0].spot));
    absl::Status sent = Down(drag.button(), 1);
    for (size_t i = 1; i < path.size() && sent.ok(); ++i) sent = Glide(path[i].spot);
    if (sent.ok()) return Up(drag.button(), 1);
    ReleaseAll(page_.tabs().connection(), page_.tab());
    return sent;
  });
}

absl::Status Mouse::Scroll(const v1::Scroll& scroll) {
  if (std::abs(int64_t{scroll.right()}) > kMaxNotches ||
      std::abs(int64_t{scroll.down()}) > kMaxNotches) {
    return absl::InvalidArgumentError("The wheel turns at most 1,000 notches each way.");
  }
  Locator::Aim aim{.spot = page_.tab().pointer};
  if (scroll.has_target()) {
    ASSIGN_OR_RETURN(aim, locator_.AimAt(scroll.target(), Locator::Need::kReachable));
  }
  return Holding(scroll.modifiers(), [&]() -> absl::Status {
    RETURN_IF_ERROR(MoveTo(aim.spot));
    Json event = MouseEventOf(page_.tab(), "mouseWheel", "none", modifiers_);
    event["deltaX"] = scroll.right() * kPixelsPerNotch;
    event["deltaY"] = scroll.down() * kPixelsPerNotch;
    return page_.Send(kMouseEvent, std::move(event));
  });
}

}  // namespace steadyhand::executor::browser
