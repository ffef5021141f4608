#include "services/executor/x11/spare_keys.h"

#include <utility>

#include <xkbcommon/xkbcommon.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {

absl::StatusOr<SpareKeys> SpareKeys::Create(Connection& connection) {
  ASSIGN_OR_RETURN(const xcb_atom_t note, connection.Atom("_STEADYHAND_LENT_KEYS"));
  SpareKeys spares(connection, note);
  const auto pairs = connection.Property(connection.root(), note).value_or(std::vector<uint32_t>());
  for (size_t i = 0; i + 1 < pairs.size(); i += 2) spares.keys_[pairs[i]].keysyms[0] = pairs[i + 1];
  return spares;
}

void SpareKeys::Adopt(const Layout& layout) {
  std::erase_if(keys_, [&](const auto& entry) {
    const auto actual = layout.first_keysyms.find(entry.first);
    return actual == layout.first_keysyms.end() || actual->second != entry.second.keysyms[0];
  });
  for (const auto& [code, keysym] : layout.first_keysyms) {
    if (keysym == XKB_KEY_NoSymbol) keys_.try_emplace(code);
  }
  const auto shift = layout.keystrokes.find(XKB_KEY_Shift_L);
  shift_.reset();
  if (shift != layout.keystrokes.end()) shift_ = shift->second.back();
}

std::vector<xcb_keycode_t> SpareKeys::lent() const {
  std::vector<xcb_keycode_t> codes;
  for (const auto& [code, key] : keys_) {
    if (key.keysyms[0] != XKB_KEY_NoSymbol) codes.push_back(code);
  }
  return codes;
}

std::optional<Keystroke> SpareKeys::LendForText(keys::Keysym keysym) {
  for (auto& [code, key] : keys_) {
    if (key.keysyms[0] != keysym && (!shift_ || key.keysyms[1] != keysym)) continue;
    key.last_batch = batch_;
    if (shift_ && key.keysyms[0] != keysym) return Keystroke{*shift_, code};
    return Keystroke{code};
  }
  for (auto& [code, key] : keys_) {
    if (shift_ && key.changed && key.keysyms[1] == XKB_KEY_NoSymbol) {
      key.keysyms[1] = keysym;
      return Keystroke{*shift_, code};
    }
  }
  const std::optional<xcb_keycode_t> code = TakeOldest();
  if (!code) return std::nullopt;
  keys_[*code].keysyms = {keysym, XKB_KEY_NoSymbol};
  return Keystroke{*code};
}

std::optional<Keystroke> SpareKeys::LendAndPin(keys::Keysym keysym) {
  const std::array<keys::Keysym, 2> keysyms = {keysym, xkb_keysym_to_upper(keysym)};
  for (auto& [code, key] : keys_) {
    if (key.keysyms != keysyms) continue;
    key.pinned = true;
    return Keystroke{code};
  }
  const std::optional<xcb_keycode_t> code = TakeOldest();
  if (!code) return std::nullopt;
  keys_[*code].keysyms = keysyms;
  keys_[*code].pinned = true;
  return Keystroke{*code};
}

void SpareKeys::Unpin(xcb_keycode_t key) {
  if (const auto found = keys_.find(key); found != keys_.end()) found->second.pinned = false;
}

// A batch changes at most half of the keys, so an application that fetches the keymap one batch
// late still finds the meanings that it needs.
std::optional<xcb_keycode_t> SpareKeys::TakeOldest() {
  std::optional<xcb_keycode_t> oldest;
  uint64_t oldest_batch = batch_;
  size_t changed = 0;
  for (const auto& [code, key] : keys_) {
    changed += key.changed ? 1 : 0;
    if (!key.pinned && key.last_batch < oldest_batch) {
      oldest = code;
      oldest_batch = key.last_batch;
    }
  }
  if (!oldest || 2 * changed >= keys_.size()) return std::nullopt;
  keys_[*oldest] = {.last_batch = batch_, .changed = true};
  return oldest;
}

bool SpareKeys::Publish() {
  ++batch_;
  bool any_changed = false;
  std::vector<uint32_t> note;
  for (auto& [code, key] : keys_) {
    if (key.keysyms[0] != XKB_KEY_NoSymbol) note.insert(note.end(), {code, key.keysyms[0]});
    if (!std::exchange(key.changed, false)) continue;
    any_changed = true;
    // Given one letter alone, the server would make up a pair of cases.
    if (key.keysyms[1] == XKB_KEY_NoSymbol) key.keysyms[1] = key.keysyms[0];
    xcb_change_keyboard_mapping(connection_.xcb(), 1, code, key.keysyms.size(), key.keysyms.data());
  }
  if (any_changed) {
    xcb_change_property(connection_.xcb(), XCB_PROP_MODE_REPLACE, connection_.root(), note_,
                        XCB_ATOM_CARDINAL, 32, note.size(), note.data());
  }
  return any_changed;
}

void SpareKeys::Reclaim() {
  for (auto& [code, key] : keys_) {
    if (key.keysyms[0] != XKB_KEY_NoSymbol && !key.pinned) key = {.changed = true};
  }
  Publish();
}

}  // namespace steadyhand::executor::x11
