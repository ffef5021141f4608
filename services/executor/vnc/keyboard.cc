#include "services/executor/vnc/keyboard.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::vnc {
namespace {

// How long a guest may take to switch a light.
constexpr absl::Duration kLightTimeout = absl::Seconds(3);
// The same, for the wait that a stop request does not end.
constexpr absl::Duration kBriefLightTimeout = absl::Milliseconds(500);
// A server that stalls gets no more than this at once when it wakes.
constexpr size_t kCharactersPerSync = 32;

// Toolkits disagree about the older keysyms for other scripts.
keys::Keysym KeysymToType(char32_t character) {
  return character < 0x100 ? keys::KeysymForCharacter(character).value_or(0)
                           : 0x01000000 | character;
}

bool NeedsNumLock(keys::Keysym keysym) {
  return keysym == XKB_KEY_KP_Decimal || (keysym >= XKB_KEY_KP_0 && keysym <= XKB_KEY_KP_9);
}

}  // namespace

// One of those consoles can be QEMU's monitor, which runs commands on the host.
bool Keyboard::SwitchesConsole(keys::Keysym keysym) const {
  const auto holds = [&](std::initializer_list<keys::Keysym> any) {
    return std::ranges::any_of(any, [&](keys::Keysym one) { return down_.contains(one); });
  };
  const std::optional<PhysicalKey> key = FindOnUsKeyboard(keysym);
  return key && key->plain >= '1' && key->plain <= '9' &&
         holds({XKB_KEY_Control_L, XKB_KEY_Control_R}) &&
         holds({XKB_KEY_Alt_L, XKB_KEY_Alt_R, XKB_KEY_ISO_Level3_Shift});
}

absl::Status Keyboard::Admit(Connection& connection, const std::vector<keys::Keysym>& keysyms) {
  const Facts facts = connection.mirror().facts();
  RETURN_IF_ERROR(facts.status);
  const size_t room = facts.is_qemu ? 0 : spare_keys_;
  std::set<keys::Keysym> added = *added_;
  for (size_t i = 0; i < keysyms.size(); ++i) {
    if (facts.is_qemu && facts.num_lock == false && NeedsNumLock(keysyms[i]))
      return absl::FailedPreconditionError("that key of the keypad needs Num Lock, which is off");
    if (facts.is_qemu && SwitchesConsole(keysyms[i])) {
      return absl::FailedPreconditionError(
          "QEMU keeps ctrl+alt with 1 to 9 for its own consoles, and does not pass it on");
    }
    if (FindOnUsKeyboard(keysyms[i])) continue;
    added.insert(keysyms[i]);
    if (added.size() <= room) continue;
    // The text may be a secret, so the character is not named.
    return absl::FailedPreconditionError(absl::StrCat(
        keysyms.size() == 1 ? "that key or character" : absl::StrCat("character ", i + 1),
        " is not on a US keyboard, and this machine's VNC server takes ",
        room == 0 ? "no others" : absl::StrCat("only ", room, " different others in all")));
  }
  if (added == *added_) return absl::OkStatus();
  *added_ = std::move(added);
  // An X server reloads its keymap when keys start to come from another keyboard, and would lose
  // what has just been added. So the first key is one that does nothing.
  return down_.empty() ? Send(connection, XKB_KEY_Shift_L, {Stroke::kDown, Stroke::kUp})
                       : absl::OkStatus();
}

void Keyboard::Move(const PhysicalKey& key, Stroke stroke, bool caps_lock,
                    std::vector<KeyEvent>& events) {
  if (stroke == Stroke::kUp) {
    const auto down = down_.find(key.plain);
    if (down == down_.end() || --down->second.holders > 0) return;
    events.push_back({down->second.event.keysym, key.scancode, Stroke::kUp});
    down_.erase(down);
    return;
  }
  const bool shift = down_.contains(XKB_KEY_Shift_L) || down_.contains(XKB_KEY_Shift_R);
  const bool inverted = caps_lock && key.plain >= 'a' && key.plain <= 'z';
  Down& down = down_[key.plain];
  if (down.holders++ > 0) return;
  down.event = {shift != inverted ? key.shifted : key.plain, key.scancode, Stroke::kDown};
  events.push_back(down.event);
}

absl::Status Keyboard::Send(Connection& connection, keys::Keysym keysym,
                            std::initializer_list<Stroke> strokes) {
  const PhysicalKey key = FindOnUsKeyboard(keysym).value_or(PhysicalKey{0, keysym, keysym});
  const PhysicalKey shift = FindOnUsKeyboard(XKB_KEY_Shift_L).value();
  const bool caps_lock = connection.mirror().facts().caps_lock.value_or(false);
  const std::map<keys::Keysym, Down> before = down_;
  std::vector<KeyEvent> events;
  for (const Stroke stroke : strokes) {
    if (keysym != key.plain && stroke == Stroke::kDown) Move(shift, stroke, caps_lock, events);
    Move(key, stroke, caps_lock, events);
    if (keysym != key.plain && stroke == Stroke::kUp) Move(shift, stroke, caps_lock, events);
  }
  absl::Status sent = connection.SendKeys(std::move(events));
  if (!sent.ok()) down_ = before;
  return sent;
}

absl::Status Keyboard::Set(Connection& connection, keys::Keysym keysym, Stroke stroke) {
  const bool down = stroke == Stroke::kDown;
  if (held_.contains(keysym) == down) return absl::OkStatus();
  if (down) RETURN_IF_ERROR(Admit(connection, {keysym}));
  RETURN_IF_ERROR(Send(connection, keysym, {stroke}));
  if (held_.erase(keysym) == 0) held_.insert(keysym);
  return absl::OkStatus();
}

absl::Status Keyboard::Tap(Connection& connection, keys::Keysym keysym) {
  if (held_.contains(keysym)) return absl::OkStatus();
  const Facts before = connection.mirror().facts();
  RETURN_IF_ERROR(Admit(connection, {keysym}));
  RETURN_IF_ERROR(Send(connection, keysym, {Stroke::kDown, Stroke::kUp}));
  if (keysym != XKB_KEY_Caps_Lock || !before.caps_lock) return absl::OkStatus();
  // The next keys go by the light.
  const auto switched = [&](const Facts& facts) { return facts.caps_lock != before.caps_lock; };
  return connection.mirror().Await(switched, kBriefLightTimeout).status();
}

Typed Keyboard::Type(Connection& connection, std::u32string_view text,
                     const std::stop_token& stop) {
  std::vector<keys::Keysym> keysyms;
  keysyms.reserve(text.size());
  for (const char32_t character : text) keysyms.push_back(KeysymToType(character));
  Typed typed = {.status = Admit(connection, keysyms)};
  if (typed.status.ok()) typed.status = SuspendCapsLock(connection, stop);
  while (typed.status.ok() && typed.count < keysyms.size()) {
    typed.status = stop.stop_requested()
                       ? absl::CancelledError("stopped on request")
                       : Send(connection, keysyms[typed.count], {Stroke::kDown, Stroke::kUp});
    if (typed.status.ok() && ++typed.count % kCharactersPerSync == 0)
      typed.status = connection.Sync();
  }
  typed.status.Update(ResumeCapsLock(connection, stop));
  return typed;
}

absl::StatusOr<bool> Keyboard::SwitchCapsLock(Connection& connection, bool on,
                                              const std::stop_token& stop) {
  RETURN_IF_ERROR(Send(connection, XKB_KEY_Caps_Lock, {Stroke::kDown, Stroke::kUp}));
  return connection.mirror().Await([on](const Facts& facts) { return facts.caps_lock == on; },
                                   kLightTimeout, stop);
}

// Systems disagree about what Shift does under Caps Lock, so it is switched off for a text.
absl::Status Keyboard::SuspendCapsLock(Connection& connection, const std::stop_token& stop) {
  if (connection.mirror().facts().caps_lock != true) return absl::OkStatus();
  owes_caps_lock_ = true;
  ASSIGN_OR_RETURN(bool off, SwitchCapsLock(connection, false, stop));
  if (off) return absl::OkStatus();
  // QEMU's light outlives a guest that is reverted, whose lock we have then just switched on.
  owes_caps_lock_ = false;
  ASSIGN_OR_RETURN(off, SwitchCapsLock(connection, false, stop));
  // Or the guest had only stalled, and the light shows the first press with the second to come.
  ASSIGN_OR_RETURN(
      const bool on_again,
      connection.mirror().Await([](const Facts& facts) { return facts.caps_lock == true; },
                                kLightTimeout, stop));
  if (stop.stop_requested()) return absl::CancelledError("stopped on request");
  return off && !on_again
             ? absl::OkStatus()
             : absl::AbortedError("Caps Lock is on, and pressing it twice had no effect");
}

absl::Status Keyboard::ResumeCapsLock(Connection& connection, const std::stop_token& stop) {
  if (!owes_caps_lock_) return absl::OkStatus();
  RETURN_IF_ERROR(SwitchCapsLock(connection, true, stop).status());
  owes_caps_lock_ = false;
  return absl::OkStatus();
}

absl::Status Keyboard::Recover(Connection& connection) {
  std::vector<KeyEvent> releases;
  releases.reserve(down_.size());
  for (const auto& [plain, down] : down_)
    releases.push_back({down.event.keysym, down.event.scancode, Stroke::kUp});
  RETURN_IF_ERROR(connection.SendKeys(std::move(releases)));
  held_.clear();
  down_.clear();
  if (connection.mirror().facts().caps_lock != false) owes_caps_lock_ = false;
  return ResumeCapsLock(connection, {});
}

}  // namespace steadyhand::executor::vnc
