#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "services/executor/x11/connection.h"
#include "services/lib/keys/keys.h"

namespace steadyhand::executor::x11 {

// The keys to press for one keysym: any modifiers, and then the key itself.
using Keystroke = std::vector<xcb_keycode_t>;

// The keyboard at one moment.
struct Layout {
  // What the active group can produce while Caps Lock is off.
  std::unordered_map<keys::Keysym, Keystroke> keystrokes;
  // The keys that could take a new meaning, each with its first keysym: 0 if it is unused.
  std::map<xcb_keycode_t, keys::Keysym> first_keysyms;
  // Masks of X modifiers.
  uint8_t held_modifiers = 0;
  uint8_t locked_modifiers = 0;
};

// The layout by which our key events will be read. The `ignored` keys produce no keystrokes.
absl::StatusOr<Layout> ReadLayout(Connection& connection,
                                  const std::vector<xcb_keycode_t>& ignored);

// Sets which of the `affected` modifiers are locked, with the next `Sync`.
void LockModifiers(const Connection& connection, uint8_t affected, uint8_t locked);

}  // namespace steadyhand::executor::x11
