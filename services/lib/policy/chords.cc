#include "services/lib/policy/chords.h"

#include <algorithm>
#include <array>
#include <utility>

#include <xkbcommon/xkbcommon.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/policy/browser_input.h"

namespace steadyhand::policy {
namespace {

using keys::IsCharacter;
using keys::Keysym;
using KeyPair = std::pair<Keysym, Keysym>;

constexpr Keysym kCtrl = XKB_KEY_Control_L;
constexpr Keysym kAlt = XKB_KEY_Alt_L;
constexpr Keysym kShift = XKB_KEY_Shift_L;
constexpr Keysym kSuper = XKB_KEY_Super_L;

// Keys that applications treat as another. Those that type a character need no entry.
constexpr auto kTwins = std::to_array<KeyPair>({
    {XKB_KEY_Control_R, kCtrl},
    {XKB_KEY_Alt_R, kAlt},
    {XKB_KEY_Shift_R, kShift},
    {XKB_KEY_Super_R, kSuper},
    {XKB_KEY_Meta_L, kSuper},
    {XKB_KEY_Meta_R, kSuper},
    {XKB_KEY_Hyper_L, kSuper},
    {XKB_KEY_Hyper_R, kSuper},
    {XKB_KEY_KP_Enter, XKB_KEY_Return},
    {XKB_KEY_ISO_Enter, XKB_KEY_Return},
    {XKB_KEY_3270_Enter, XKB_KEY_Return},
    {XKB_KEY_Linefeed, XKB_KEY_Return},
    {XKB_KEY_KP_Tab, XKB_KEY_Tab},
    {XKB_KEY_3270_BackTab, XKB_KEY_ISO_Left_Tab},
    {XKB_KEY_KP_Delete, XKB_KEY_Delete},
    {XKB_KEY_KP_Insert, XKB_KEY_Insert},
    {XKB_KEY_KP_Home, XKB_KEY_Home},
    {XKB_KEY_KP_End, XKB_KEY_End},
    {XKB_KEY_KP_Begin, XKB_KEY_Begin},
    {XKB_KEY_KP_Left, XKB_KEY_Left},
    {XKB_KEY_KP_Right, XKB_KEY_Right},
    {XKB_KEY_KP_Up, XKB_KEY_Up},
    {XKB_KEY_KP_Down, XKB_KEY_Down},
    {XKB_KEY_KP_Page_Up, XKB_KEY_Page_Up},
    {XKB_KEY_KP_Page_Down, XKB_KEY_Page_Down},
    {XKB_KEY_KP_F1, XKB_KEY_F1},
    {XKB_KEY_KP_F2, XKB_KEY_F2},
    {XKB_KEY_KP_F3, XKB_KEY_F3},
    {XKB_KEY_KP_F4, XKB_KEY_F4},
    {XKB_KEY_Sys_Req, XKB_KEY_Print},
    {XKB_KEY_Break, XKB_KEY_Pause},
});

// The two meanings of one key on the keypad. Num Lock decides which of them takes Shift.
constexpr auto kKeypad = std::to_array<KeyPair>({
    {XKB_KEY_KP_Decimal, XKB_KEY_KP_Delete},
    {XKB_KEY_KP_Separator, XKB_KEY_KP_Delete},
    {XKB_KEY_KP_0, XKB_KEY_KP_Insert},
    {XKB_KEY_KP_1, XKB_KEY_KP_End},
    {XKB_KEY_KP_2, XKB_KEY_KP_Down},
    {XKB_KEY_KP_3, XKB_KEY_KP_Page_Down},
    {XKB_KEY_KP_4, XKB_KEY_KP_Left},
    {XKB_KEY_KP_5, XKB_KEY_KP_Begin},
    {XKB_KEY_KP_6, XKB_KEY_KP_Right},
    {XKB_KEY_KP_7, XKB_KEY_KP_Home},
    {XKB_KEY_KP_8, XKB_KEY_KP_Up},
    {XKB_KEY_KP_9, XKB_KEY_KP_Page_Up},
});

// The keys of a US keyboard, letters apart, and what they mean with Shift.
constexpr auto kShifted = std::to_array<KeyPair>({
    {'`', '~'},  {'1', '!'},
    {'2', '@'},  {'3', '#'},
    {'4', '$'},  {'5', '%'},
    {'6', '^'},  {'7', '&'},
    {'8', '*'},  {'9', '('},
    {'0', ')'},  {'-', '_'},
    {'=', '+'},  {'[', '{'},
    {']', '}'},  {';', ':'},
    {',', '<'},  {'.', '>'},
    {'/', '?'},  {'\'', '"'},
    {'\\', '|'}, {XKB_KEY_Tab, XKB_KEY_ISO_Left_Tab},
});

// What a terminal makes of these keys with Control.
constexpr auto kControlCodes = std::to_array<KeyPair>({
    {'m', XKB_KEY_Return},
    {'j', XKB_KEY_Return},
    {'i', XKB_KEY_Tab},
    {'h', XKB_KEY_BackSpace},
    {'[', XKB_KEY_Escape},
});

bool IsAsciiCharacter(Keysym key) { return key > ' ' && key <= '~'; }

bool IsDeadKey(Keysym key) { return key >= XKB_KEY_dead_grave && key <= XKB_KEY_dead_currency; }

bool AltersKeyboard(Keysym key) {
  const bool latches =
      key >= XKB_KEY_ISO_Lock && key <= XKB_KEY_ISO_Level5_Lock && key != XKB_KEY_ISO_Level3_Shift;
  const bool sets_control = key >= XKB_KEY_AccessX_Enable && key <= XKB_KEY_AudibleBell_Enable;
  const bool works_pointer = key >= XKB_KEY_Pointer_Left && key <= XKB_KEY_Pointer_Drag5;
  return latches || sets_control || works_pointer || key == XKB_KEY_Shift_Lock;
}

Keysym CommonName(Keysym key) {
  const auto* twin = std::ranges::find(kTwins, key, &KeyPair::first);
  if (twin != kTwins.end()) return twin->second;
  if (!IsCharacter(key)) return key;
  return xkb_keysym_to_lower(xkb_utf32_to_keysym(xkb_keysym_to_utf32(key)));
}

// Adds the key, and the keys that a keyboard has to press for it.
void AddMeanings(Keysym key, KeySet& meanings) {
  const Keysym name = CommonName(key);
  meanings.insert(name);
  if (xkb_keysym_to_lower(key) != key || key == XKB_KEY_Hyper_L) meanings.insert(kShift);
  for (const auto& [plain, shifted] : kShifted) {
    if (name == shifted) meanings.insert({plain, kShift});
  }
  for (const auto& [digit, motion] : kKeypad) {
    if (key == digit || key == motion)
      meanings.insert({CommonName(digit), CommonName(motion), kShift});
  }
  // X puts Meta on the Alt keys, and most layouts put AltGr on the right one.
  if (key == XKB_KEY_Meta_L || key == XKB_KEY_Meta_R) meanings.insert({kAlt, kShift});
  if (key == XKB_KEY_ISO_Level3_Shift) meanings.insert(kAlt);
  if (key == XKB_KEY_Terminate_Server) meanings.insert({kCtrl, kAlt, XKB_KEY_BackSpace});
  if (key >= XKB_KEY_XF86Switch_VT_1 && key <= XKB_KEY_XF86Switch_VT_12)
    meanings.insert({kCtrl, kAlt, XKB_KEY_F1 + (key - XKB_KEY_XF86Switch_VT_1)});
}

// X cannot type most control characters, but they are judged as the keys that make them.
KeySet KeysForCharacter(char32_t character) {
  if (const std::optional<Keysym> key = keys::KeysymForCharacter(character)) return {*key};
  if (character == '\r') return {XKB_KEY_Return};
  if (character == 0x7F) return {XKB_KEY_Delete};
  if (character < ' ') return {kCtrl, xkb_keysym_to_lower('@' + character)};
  return {};
}

std::set<KeySet> KeysOfText(absl::string_view text) {
  std::set<char32_t> characters;
  while (!text.empty()) {
    if (const std::optional<char32_t> next = ConsumeCodePoint(text)) characters.insert(*next);
  }
  std::set<KeySet> strokes;
  for (const char32_t character : characters) strokes.insert(KeysForCharacter(character));
  return strokes;
}

KeySet ChordOf(const v1::Paste& paste) {
  return paste.keys().empty() ? KeySet{kCtrl, 'v'} : KnownKeys(paste.keys());
}

std::set<KeySet> KeysOf(const v1::Action& action) {
  switch (action.kind_case()) {
    case v1::Action::kClick:
      return {KnownKeys(action.click().modifiers())};
    case v1::Action::kDrag:
      return {KnownKeys(action.drag().modifiers())};
    case v1::Action::kScroll:
      return {KnownKeys(action.scroll().modifiers())};
    case v1::Action::kPressKeys:
      return {KnownKeys(action.press_keys().keys())};
    case v1::Action::kKeyDown:
      return {KnownKeys(action.key_down().keys())};
    case v1::Action::kTypeText:
      return KeysOfText(action.type_text().text());
    case v1::Action::kPaste:
      return {ChordOf(action.paste())};
    default:
      return {};
  }
}

}  // namespace

absl::StatusOr<KeySet> ParseChord(absl::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, keys::SplitChord(text));
  KeySet chord;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const Keysym key, keys::ParseKey(name));
    chord.insert(CommonName(key));
  }
  return chord;
}

KeySet KnownKeys(const google::protobuf::RepeatedPtrField<std::string>& names) {
  KeySet known;
  for (const std::string& name : names) {
    if (const absl::StatusOr<Keysym> key = keys::ParseKey(name); key.ok()) known.insert(*key);
  }
  return known;
}

Press::Press(const KeySet& down) {
  for (const Keysym key : down) {
    AddMeanings(key, meanings_);
    alters_keyboard_ |= AltersKeyboard(key);
    has_foreign_character_ |= IsDeadKey(key) || (IsCharacter(key) && CommonName(key) > '~');
  }
  for (const auto& [key, code] : kControlCodes) {
    if (meanings_.contains(kCtrl) && meanings_.contains(key)) meanings_.insert(code);
  }
  for (const auto& [plain, shifted] : kShifted) {
    if (meanings_.contains(kShift) && meanings_.contains(plain)) meanings_.insert(shifted);
  }
}

bool Press::Includes(const KeySet& chord) const {
  // Applications read a shortcut by the place of its key: on a Russian layout, Ctrl+ц is Ctrl+W.
  // We do not know the layout, so such a character could be on any character's key.
  const bool is_shortcut = chord.contains(kCtrl) || chord.contains(kAlt) || chord.contains(kSuper);
  return std::ranges::all_of(chord, [&](Keysym key) {
    return meanings_.contains(key) ||
           (is_shortcut && has_foreign_character_ && IsAsciiCharacter(key));
  });
}

std::vector<Press> PressesOf(const v1::Action& action, const KeySet& held) {
  // The browser's input goes past the desktop's keyboard.
  if (action.has_browser()) return PressesOf(AsDesktopInput(action.browser()), {});
  std::vector<Press> presses;
  for (KeySet down : KeysOf(action)) {
    if (down.empty()) continue;
    down.insert(held.begin(), held.end());
    presses.emplace_back(down);
  }
  return presses;
}

bool HasUsualChord(const v1::Paste& paste) {
  KeySet chord;
  for (const Keysym key : ChordOf(paste)) chord.insert(CommonName(key));
  if (chord == KeySet{kShift, XKB_KEY_Insert}) return true;
  chord.erase(kShift);
  return chord == KeySet{kCtrl, 'v'} || chord == KeySet{kSuper, 'v'};
}

std::string CharacterOf(Keysym key, bool shifted) {
  if (!IsCharacter(key)) return "";
  if (shifted) {
    const auto* pair = std::ranges::find(kShifted, key, &KeyPair::first);
    key = pair != kShifted.end() ? pair->second : xkb_keysym_to_upper(key);
  }
  std::array<char, 8> bytes = {};
  xkb_keysym_to_utf8(key, bytes.data(), bytes.size());
  return bytes.data();
}

}  // namespace steadyhand::policy
