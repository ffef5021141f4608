#include "services/executor/browser/page/dom_keys.h"

#include <array>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <xkbcommon/xkbcommon.h>

#include "services/lib/base/status.h"
#include "services/lib/keys/keys.h"

namespace steadyhand::executor::browser {
namespace {

constexpr int kMaxChordKeys = 8;

struct NamedKey {
  keys::Keysym keysym;
  const char* key;
  int key_code;
  // Null: the same as `key`.
  const char* code = nullptr;
  int modifier = 0;
  const char* text = "";
};

constexpr auto kNamedKeys = std::to_array<NamedKey>({
    {XKB_KEY_Alt_L, "Alt", 18, "AltLeft", 1},
    {XKB_KEY_Alt_R, "Alt", 18, "AltRight", 1},
    {XKB_KEY_Control_L, "Control", 17, "ControlLeft", 2},
    {XKB_KEY_Control_R, "Control", 17, "ControlRight", 2},
    {XKB_KEY_Super_L, "Meta", 91, "MetaLeft", 4},
    {XKB_KEY_Super_R, "Meta", 92, "MetaRight", 4},
    {XKB_KEY_Shift_L, "Shift", 16, "ShiftLeft", kShiftBit},
    {XKB_KEY_Shift_R, "Shift", 16, "ShiftRight", kShiftBit},
    {XKB_KEY_Return, "Enter", 13, nullptr, 0, "\r"},
    {XKB_KEY_KP_Enter, "Enter", 13, "NumpadEnter", 0, "\r"},
    {XKB_KEY_KP_Multiply, "*", 106, "NumpadMultiply", 0, "*"},
    {XKB_KEY_KP_Add, "+", 107, "NumpadAdd", 0, "+"},
    {XKB_KEY_KP_Subtract, "-", 109, "NumpadSubtract", 0, "-"},
    {XKB_KEY_KP_Decimal, ".", 110, "NumpadDecimal", 0, "."},
    {XKB_KEY_KP_Divide, "/", 111, "NumpadDivide", 0, "/"},
    {XKB_KEY_space, " ", 32, "Space", 0, " "},
    {XKB_KEY_BackSpace, "Backspace", 8},
    {XKB_KEY_Tab, "Tab", 9},
    {XKB_KEY_Pause, "Pause", 19},
    {XKB_KEY_Caps_Lock, "CapsLock", 20},
    {XKB_KEY_Escape, "Escape", 27},
    {XKB_KEY_Page_Up, "PageUp", 33},
    {XKB_KEY_Page_Down, "PageDown", 34},
    {XKB_KEY_End, "End", 35},
    {XKB_KEY_Home, "Home", 36},
    {XKB_KEY_Left, "ArrowLeft", 37},
    {XKB_KEY_Up, "ArrowUp", 38},
    {XKB_KEY_Right, "ArrowRight", 39},
    {XKB_KEY_Down, "ArrowDown", 40},
    {XKB_KEY_Print, "PrintScreen", 44},
    {XKB_KEY_Insert, "Insert", 45},
    {XKB_KEY_Delete, "Delete", 46},
    {XKB_KEY_Menu, "ContextMenu", 93},
    {XKB_KEY_Num_Lock, "NumLock", 144},
    {XKB_KEY_Scroll_Lock, "ScrollLock", 145},
});

struct SignKey {
  char plain;
  char shifted;
  const char* code;
  int key_code;
};

constexpr auto kSignKeys = std::to_array<SignKey>({
    {'0', ')', "Digit0", 48},      {'1', '!', "Digit1", 49},        {'2', '@', "Digit2", 50},
    {'3', '#', "Digit3", 51},      {'4', '$', "Digit4", 52},        {'5', '%', "Digit5", 53},
    {'6', '^', "Digit6", 54},      {'7', '&', "Digit7", 55},        {'8', '*', "Digit8", 56},
    {'9', '(', "Digit9", 57},      {';', ':', "Semicolon", 186},    {'=', '+', "Equal", 187},
    {',', '<', "Comma", 188},      {'-', '_', "Minus", 189},        {'.', '>', "Period", 190},
    {'/', '?', "Slash", 191},      {'`', '~', "Backquote", 192},    {'[', '{', "BracketLeft", 219},
    {'\\', '|', "Backslash", 220}, {']', '}', "BracketRight", 221}, {'\'', '"', "Quote", 222},
});

// `text` is one printable character.
DomKey KeyThatTypes(const std::string& text) {
  const char c = text[0];
  if (absl::ascii_isalpha(c)) {
    const std::string capital = absl::AsciiStrToUpper(text);
    return {text, "Key" + capital, capital[0], text, capital, absl::ascii_isupper(c)};
  }
  for (const SignKey& sign : kSignKeys) {
    if (c != sign.plain && c != sign.shifted) continue;
    return {text, sign.code, sign.key_code, text, std::string(1, sign.shifted), c == sign.shifted};
  }
  return {text, "", 0, text, text};
}

std::optional<DomKey> DomKeyOf(keys::Keysym keysym) {
  for (const NamedKey& named : kNamedKeys) {
    if (named.keysym != keysym) continue;
    return DomKey{named.key,      named.code == nullptr ? named.key : named.code,
                  named.key_code, named.text,
                  named.text,     false,
                  named.modifier};
  }
  if (keysym >= XKB_KEY_F1 && keysym <= XKB_KEY_F24) {
    const int number = static_cast<int>(keysym - XKB_KEY_F1) + 1;
    return DomKey{absl::StrCat("F", number), absl::StrCat("F", number), 111 + number};
  }
  if (keysym >= XKB_KEY_KP_0 && keysym <= XKB_KEY_KP_9) {
    const int number = static_cast<int>(keysym - XKB_KEY_KP_0);
    const std::string digit = absl::StrCat(number);
    return DomKey{digit, "Numpad" + digit, 96 + number, digit, digit};
  }
  std::array<char, 8> text{};
  if (xkb_keysym_to_utf8(keysym, text.data(), text.size()) <= 1 || absl::ascii_iscntrl(text[0])) {
    return std::nullopt;
  }
  return KeyThatTypes(text.data());
}

}  // namespace

absl::StatusOr<std::vector<DomKey>> ParseDomKeys(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  if (names.size() > kMaxChordKeys) {
    return absl::InvalidArgumentError(
        absl::StrCat("A chord has at most ", kMaxChordKeys, " keys."));
  }
  std::vector<DomKey> chord;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const keys::Keysym keysym, keys::ParseKey(name));
    const std::optional<DomKey> key = DomKeyOf(keysym);
    if (!key) return absl::InvalidArgumentError("A page has no key " + keys::KeyName(keysym) + ".");
    chord.push_back(*key);
  }
  return chord;
}

absl::StatusOr<DomKey> KeyForCharacter(char32_t character) {
  const std::optional<keys::Keysym> keysym = keys::KeysymForCharacter(character);
  if (std::optional<DomKey> key = keysym ? DomKeyOf(*keysym) : std::nullopt) return *std::move(key);
  return absl::InvalidArgumentError(absl::StrFormat("The text holds U+%04X, which no key types.",
                                                    static_cast<uint32_t>(character)));
}

}  // namespace steadyhand::executor::browser
