#include "services/executor/vnc/pointer.h"

#include "services/lib/base/status.h"

namespace steadyhand::executor::vnc {
namespace {

uint8_t BitOf(Button button) { return 1U << (static_cast<int>(button) - 1); }

absl::Status CheckAbsolute(const Facts& facts) {
  if (facts.has_absolute_pointer) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this machine has a mouse but no tablet, so its pointer cannot be put on a point. Use the "
      "keyboard");
}

}  // namespace

absl::Status CheckButton(const Facts& facts, Button button) {
  if (button >= Button::kBack) {
    return absl::FailedPreconditionError(
        "VNC servers may drop the back and forward buttons. Press alt+Left or alt+Right instead");
  }
  if (facts.is_qemu && button > Button::kWheelDown) {
    return absl::FailedPreconditionError(
        "QEMU's VNC server cannot scroll sideways. Use the keyboard or a scroll bar");
  }
  return CheckAbsolute(facts);
}

uint8_t Pointer::Mask(uint64_t messages) const {
  uint8_t mask = 0;
  for (const auto& [button, message] : held_) {
    if (message <= messages) mask |= BitOf(button);
  }
  return mask;
}

absl::Status Pointer::Move(Connection& connection, Point point) {
  RETURN_IF_ERROR(CheckAbsolute(connection.mirror().facts()));
  RETURN_IF_ERROR(connection.SendPointer(Mask(), point));
  position_ = point;
  return absl::OkStatus();
}

absl::Status Pointer::Set(Connection& connection, Button button, Stroke stroke) {
  const bool down = stroke == Stroke::kDown;
  if (held_.contains(button) == down) return absl::OkStatus();
  if (down) RETURN_IF_ERROR(CheckButton(connection.mirror().facts(), button));
  RETURN_IF_ERROR(connection.SendPointer(Mask() ^ BitOf(button), position_));
  if (held_.erase(button) == 0) held_[button] = connection.sent();
  return absl::OkStatus();
}

absl::Status Pointer::Recover(Connection& connection, const Connection& last) {
  const Facts facts = connection.mirror().facts();
  if (facts.has_absolute_pointer && holds_buttons()) {
    // QEMU passes on only the release of a button that this very connection has pressed. Pressing
    // one that is down does nothing, so we do that where it is certain.
    const uint8_t certain = Mask(last.confirmed());
    if (facts.is_qemu && certain != 0) RETURN_IF_ERROR(connection.SendPointer(certain, position_));
    RETURN_IF_ERROR(connection.SendPointer(0, position_));
  }
  held_.clear();
  return absl::OkStatus();
}

}  // namespace steadyhand::executor::vnc
