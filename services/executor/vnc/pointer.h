#pragma once

#include <cstdint>
#include <map>

#include "services/executor/desktop/desktop.h"
#include "services/executor/vnc/connection.h"

namespace steadyhand::executor::vnc {

// FAILED_PRECONDITION if the server cannot pass that button on.
absl::Status CheckButton(const Facts& facts, Button button);

// The pointer, whose place and buttons VNC sends with every event. Not thread-safe.
class Pointer {
 public:
  absl::Status Move(Connection& connection, Point point);
  absl::Status Set(Connection& connection, Button button, Stroke stroke);
  // Releases on a new connection what was held on the `last`.
  absl::Status Recover(Connection& connection, const Connection& last);

  bool holds_buttons() const { return !held_.empty(); }

 private:
  // A bit for each button that went down with one of the first `messages`.
  uint8_t Mask(uint64_t messages = UINT64_MAX) const;

  Point position_;
  // With the number of the message that pressed each.
  std::map<Button, uint64_t> held_;
};

}  // namespace steadyhand::executor::vnc
