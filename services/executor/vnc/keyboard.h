#pragma once

#include <map>
#include <memory>
#include <set>
#include <stop_token>
#include <string_view>
#include <vector>

#include "services/executor/desktop/desktop.h"
#include "services/executor/vnc/connection.h"
#include "services/executor/vnc/us_keyboard.h"

namespace steadyhand::executor::vnc {

// Sends what a US keyboard would: Shift as a key of its own, and each key with both its place and
// its present meaning. QEMU goes by the place, and a server that goes by the meaning finds Shift
// already as it wants it. Not thread-safe.
class Keyboard {
 public:
  // `added` holds the keysyms that have used up one of the server's `spare_keys`.
  Keyboard(int spare_keys, std::shared_ptr<std::set<keys::Keysym>> added)
      : spare_keys_(spare_keys), added_(std::move(added)) {}

  // As those of `Desktop`.
  absl::Status Set(Connection& connection, keys::Keysym keysym, Stroke stroke);
  absl::Status Tap(Connection& connection, keys::Keysym keysym);
  Typed Type(Connection& connection, std::u32string_view text, const std::stop_token& stop);

  // Undoes on a new connection what was left on the last one.
  absl::Status Recover(Connection& connection);
  bool holds_keys() const { return !held_.empty(); }

 private:
  struct Down {
    // What it meant when it went down.
    KeyEvent event;
    int holders = 0;
  };

  bool SwitchesConsole(keys::Keysym keysym) const;
  // Makes room for the keysyms that the keyboard lacks, for all of them or for none.
  absl::Status Admit(Connection& connection, const std::vector<keys::Keysym>& keysyms);
  absl::Status Send(Connection& connection, keys::Keysym keysym,
                    std::initializer_list<Stroke> strokes);
  void Move(const PhysicalKey& key, Stroke stroke, bool caps_lock, std::vector<KeyEvent>& events);
  // Taps Caps Lock, and returns whether its light then came to be `on`.
  absl::StatusOr<bool> SwitchCapsLock(Connection& connection, bool on, const std::stop_token& stop);
  absl::Status SuspendCapsLock(Connection& connection, const std::stop_token& stop);
  absl::Status ResumeCapsLock(Connection& connection, const std::stop_token& stop);

  const size_t spare_keys_;
  const std::shared_ptr<std::set<keys::Keysym>> added_;
  // What callers hold, and by their plain meaning the keys that are down for it.
  std::set<keys::Keysym> held_;
  std::map<keys::Keysym, Down> down_;
  bool owes_caps_lock_ = false;
};

}  // namespace steadyhand::executor::vnc
