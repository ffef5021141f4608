#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "services/executor/x11/connection.h"
#include "services/executor/x11/layout.h"
#include "services/lib/keys/keys.h"

namespace steadyhand::executor::x11 {

// Lends the keyboard's unused keys to keysyms that the layout lacks, a batch at a time. The loans
// are noted on the root window, so that our successor can end them if we are killed.
class SpareKeys {
 public:
  static absl::StatusOr<SpareKeys> Create(Connection& connection);

  // Learns which keys are unused, and forgets the loans that a new layout has wiped out.
  void Adopt(const Layout& layout);
  std::vector<xcb_keycode_t> lent() const;

  // A key for one character. Nothing if the batch is full.
  std::optional<Keystroke> LendForText(keys::Keysym keysym);
  // A whole key, which keeps its meaning under Shift and until `Unpin`.
  std::optional<Keystroke> LendAndPin(keys::Keysym keysym);
  void Unpin(xcb_keycode_t key);

  // Ends the batch and queues its changes to the keymap. Returns whether there were any.
  bool Publish();
  // Queues the end of every loan that is not pinned.
  void Reclaim();

 private:
  struct Key {
    // Without and with Shift. 0 is a free place.
    std::array<keys::Keysym, 2> keysyms = {};
    uint64_t last_batch = 0;
    bool changed = false;
    bool pinned = false;
  };

  SpareKeys(Connection& connection, xcb_atom_t note) : connection_(connection), note_(note) {}

  std::optional<xcb_keycode_t> TakeOldest();

  Connection& connection_;
  xcb_atom_t note_;
  std::map<xcb_keycode_t, Key> keys_;
  std::optional<xcb_keycode_t> shift_;
  uint64_t batch_ = 1;
};

}  // namespace steadyhand::executor::x11
