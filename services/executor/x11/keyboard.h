#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "services/executor/desktop/desktop.h"
#include "services/executor/x11/connection.h"
#include "services/executor/x11/layout.h"
#include "services/executor/x11/pacer.h"
#include "services/executor/x11/spare_keys.h"
#include "services/executor/x11/windows.h"

namespace steadyhand::executor::x11 {

// The keyboard half of `Desktop`, whose comments apply.
class Keyboard {
 public:
  Keyboard(Connection& connection, Windows& windows, SpareKeys spares);

  // Releases the keys and ends the loans that an earlier client left behind.
  absl::Status Recover();

  absl::Status Press(keys::Keysym keysym);
  absl::Status Release(keys::Keysym keysym);
  absl::Status PressAndRelease(keys::Keysym keysym);
  Typed Type(std::u32string_view text, const std::stop_token& stop);
  absl::Status Restore();

 private:
  absl::Status LoadLayout();
  // Leaves the events in the connection's buffer.
  absl::Status QueuePress(keys::Keysym keysym);
  absl::StatusOr<Keystroke> Borrow(keys::Keysym keysym);
  absl::Status TypeInBatches(std::u32string_view text, size_t& sent, const std::stop_token& stop);
  // The keystrokes for the longest start of `text` that the spare keys allow.
  std::vector<Keystroke> PlanBatch(std::u32string_view text);
  absl::Status PublishLoans(absl::Duration timeout, const std::stop_token& stop);
  void Tap(const Keystroke& keystroke);

  Connection& connection_;
  Windows& windows_;
  SpareKeys spares_;
  Pacer pacer_;
  // Read once for each action, since anyone may change it between them.
  Layout layout_;
  bool layout_is_current_ = false;
  std::map<keys::Keysym, Keystroke> held_;
  // How many of the held keystrokes need each key.
  std::map<xcb_keycode_t, int> holders_;
};

}  // namespace steadyhand::executor::x11
