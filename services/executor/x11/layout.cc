#include "services/executor/x11/layout.h"

#include <algorithm>
#include <memory>
#include <set>

#include <xkbcommon/xkbcommon-x11.h>
// The header has a member named `explicit`.
#define explicit explicit_member  // NOLINT(clang-diagnostic-keyword-macro)
#include <xcb/xkb.h>
#undef explicit

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {
namespace {

using Context = std::unique_ptr<xkb_context, ReleaseWith<xkb_context_unref>>;
using Keymap = std::unique_ptr<xkb_keymap, ReleaseWith<xkb_keymap_unref>>;
using State = std::unique_ptr<xkb_state, ReleaseWith<xkb_state_unref>>;

// No keyboard has this key.
constexpr xcb_keycode_t kNoKey = 8;
// The space bar ends the main block of a PC keyboard.
constexpr xcb_keycode_t kLastMainKey = 65;
constexpr xcb_keycode_t kLastKey = 255;

absl::StatusOr<Keymap> FetchKeymap(Connection& connection) {
  const Context context(xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES));
  if (context == nullptr) return absl::ResourceExhaustedError("cannot start xkbcommon");
  Keymap keymap(connection.Guard([&]() -> xkb_keymap* {
    const int32_t device = xkb_x11_get_core_keyboard_device_id(connection.xcb());
    if (device < 0) return nullptr;
    return xkb_x11_keymap_new_from_device(context.get(), connection.xcb(), device,
                                          XKB_KEYMAP_COMPILE_NO_FLAGS);
  }));
  RETURN_IF_ERROR(connection.status());
  if (keymap == nullptr) return absl::FailedPreconditionError("cannot read the keyboard layout");
  return keymap;
}

keys::Keysym FirstKeysym(xkb_keymap* keymap, xkb_keycode_t key) {
  for (xkb_layout_index_t group = 0; group < xkb_keymap_num_layouts_for_key(keymap, key); ++group) {
    for (xkb_level_index_t level = 0; level < xkb_keymap_num_levels_for_key(keymap, key, group);
         ++level) {
      const xkb_keysym_t* keysyms = nullptr;
      if (xkb_keymap_key_get_syms_by_level(keymap, key, group, level, &keysyms) > 0)
        return keysyms[0];
    }
  }
  return XKB_KEY_NoSymbol;
}

// The keys that the layout has given a type or a modifier, which would outlast a new meaning.
absl::StatusOr<std::set<int>> ReservedKeys(Connection& connection) {
  std::set<int> reserved;
  for (const uint16_t part :
       {XCB_XKB_MAP_PART_EXPLICIT_COMPONENTS, XCB_XKB_MAP_PART_MODIFIER_MAP}) {
    const auto request = xcb_xkb_get_map(connection.xcb(), XCB_XKB_ID_USE_CORE_KBD, part, 0, 0, 0,
                                         0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    ASSIGN_OR_RETURN(const auto map, connection.Await(xcb_xkb_get_map_reply, request));
    // Either part is a list of a key and its flags, a byte each.
    const auto* pairs = static_cast<const uint8_t*>(xcb_xkb_get_map_map(map.get()));
    const size_t count = map->totalKeyExplicit + map->totalModMapKeys;
    const size_t bytes = 32 + size_t{4} * map->length - sizeof(*map);
    for (size_t i = 0; i < std::min(count, bytes / 2); ++i) reserved.insert(pairs[2 * i]);
  }
  return reserved;
}

// Finds out what keys produce by pressing them on a model of the keyboard.
struct Simulation {
  xkb_keymap* keymap;
  const xcb_xkb_get_state_reply_t& now;
  const std::vector<xcb_keycode_t>& ignored;
  std::unordered_map<keys::Keysym, Keystroke> found;

  // Keeps the first way found to each keysym.
  void Press(const Keystroke& modifiers, int first_key, int last_key) {
    const State state(xkb_state_new(keymap));
    xkb_state_update_mask(state.get(), 0, 0,
                          now.lockedMods & ~(XCB_MOD_MASK_LOCK | XCB_MOD_MASK_SHIFT), 0, 0,
                          now.group);
    for (const xcb_keycode_t modifier : modifiers)
      xkb_state_update_key(state.get(), modifier, XKB_KEY_DOWN);
    for (int key = first_key; key <= last_key; ++key) {
      const keys::Keysym keysym = xkb_state_key_get_one_sym(state.get(), key);
      if (keysym == XKB_KEY_NoSymbol || std::ranges::count(ignored, key) > 0) continue;
      if (const auto [entry, is_new] = found.try_emplace(keysym, modifiers); is_new)
        entry->second.push_back(key);
    }
  }

  // Nothing, Shift, AltGr and both, as far as the keyboard has them.
  std::vector<Keystroke> ModifierChoices() {
    Press({}, kNoKey, kLastKey);
    std::vector<Keystroke> choices = {{}};
    for (const keys::Keysym modifier : {XKB_KEY_Shift_L, XKB_KEY_ISO_Level3_Shift}) {
      if (!found.contains(modifier)) continue;
      for (Keystroke choice : std::vector(choices)) {
        choice.push_back(found[modifier].back());
        choices.push_back(std::move(choice));
      }
    }
    found.clear();
    return choices;
  }
};

}  // namespace

absl::StatusOr<Layout> ReadLayout(Connection& connection,
                                  const std::vector<xcb_keycode_t>& ignored) {
  // Each keyboard has its own layout, and the one used last counts. No application sees this.
  connection.FakeInput(XCB_KEY_RELEASE, kNoKey);
  ASSIGN_OR_RETURN(const auto now,
                   connection.Await(xcb_xkb_get_state_reply,
                                    xcb_xkb_get_state(connection.xcb(), XCB_XKB_ID_USE_CORE_KBD)));
  ASSIGN_OR_RETURN(const Keymap keymap, FetchKeymap(connection));

  Simulation simulation = {keymap.get(), *now, ignored};
  const std::vector<Keystroke> choices = simulation.ModifierChoices();
  // The main block goes first: applications expect "(" from Shift and 9, not from a rare key.
  for (const Keystroke& modifiers : choices) simulation.Press(modifiers, kNoKey + 1, kLastMainKey);
  for (const Keystroke& modifiers : choices)
    simulation.Press(modifiers, kLastMainKey + 1, kLastKey);

  Layout layout = {.keystrokes = std::move(simulation.found),
                   .held_modifiers = static_cast<uint8_t>(now->baseMods | now->latchedMods),
                   .locked_modifiers = now->lockedMods};
  ASSIGN_OR_RETURN(const std::set<int> reserved, ReservedKeys(connection));
  const xcb_setup_t* setup = xcb_get_setup(connection.xcb());
  for (int key = std::max<int>(setup->min_keycode, kNoKey + 1); key <= setup->max_keycode; ++key) {
    if (!reserved.contains(key)) layout.first_keysyms[key] = FirstKeysym(keymap.get(), key);
  }
  return layout;
}

void LockModifiers(const Connection& connection, uint8_t affected, uint8_t locked) {
  xcb_xkb_latch_lock_state(connection.xcb(), XCB_XKB_ID_USE_CORE_KBD, affected, locked, 0, 0, 0, 0,
                           0);
}

}  // namespace steadyhand::executor::x11
