#include "services/lib/keys/keys.h"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <xkbcommon/xkbcommon.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::keys {
namespace {

constexpr size_t kMaxNameBytes = 64;
constexpr Keysym kUnicodeKeysyms = 0x01000000;

struct Spelling {
  // In lower case, without spaces, hyphens and underscores.
  absl::string_view name;
  Keysym key;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"add", XKB_KEY_KP_Add},
    {"alt", XKB_KEY_Alt_L},
    {"altgr", XKB_KEY_ISO_Level3_Shift},
    {"altgraph", XKB_KEY_ISO_Level3_Shift},
    {"altleft", XKB_KEY_Alt_L},
    {"altright", XKB_KEY_Alt_R},
    {"apps", XKB_KEY_Menu},
    {"arrowdown", XKB_KEY_Down},
    {"arrowleft", XKB_KEY_Left},
    {"arrowright", XKB_KEY_Right},
    {"arrowup", XKB_KEY_Up},
    {"backquote", XKB_KEY_grave},
    {"backspace", XKB_KEY_BackSpace},
    {"backtick", XKB_KEY_grave},
    {"bksp", XKB_KEY_BackSpace},
    {"browserback", XKB_KEY_XF86Back},
    {"browserforward", XKB_KEY_XF86Forward},
    {"caps", XKB_KEY_Caps_Lock},
    {"capslock", XKB_KEY_Caps_Lock},
    {"cmd", XKB_KEY_Super_L},
    {"command", XKB_KEY_Super_L},
    {"contextmenu", XKB_KEY_Menu},
    {"control", XKB_KEY_Control_L},
    {"controlleft", XKB_KEY_Control_L},
    {"controlright", XKB_KEY_Control_R},
    {"ctl", XKB_KEY_Control_L},
    {"ctrl", XKB_KEY_Control_L},
    {"ctrlleft", XKB_KEY_Control_L},
    {"ctrlright", XKB_KEY_Control_R},
    {"dash", XKB_KEY_minus},
    {"decimal", XKB_KEY_KP_Decimal},
    {"del", XKB_KEY_Delete},
    {"divide", XKB_KEY_KP_Divide},
    {"dot", XKB_KEY_period},
    {"downarrow", XKB_KEY_Down},
    {"enter", XKB_KEY_Return},
    {"equals", XKB_KEY_equal},
    {"esc", XKB_KEY_Escape},
    {"ins", XKB_KEY_Insert},
    {"leftarrow", XKB_KEY_Left},
    {"meta", XKB_KEY_Super_L},
    {"metaleft", XKB_KEY_Super_L},
    {"metaright", XKB_KEY_Super_R},
    {"multiply", XKB_KEY_KP_Multiply},
    {"numlock", XKB_KEY_Num_Lock},
    {"numpadenter", XKB_KEY_KP_Enter},
    {"opt", XKB_KEY_Alt_L},
    {"option", XKB_KEY_Alt_L},
    {"pagedown", XKB_KEY_Page_Down},
    {"pageup", XKB_KEY_Page_Up},
    {"pgdn", XKB_KEY_Page_Down},
    {"pgup", XKB_KEY_Page_Up},
    {"printscreen", XKB_KEY_Print},
    {"prtsc", XKB_KEY_Print},
    {"quote", XKB_KEY_apostrophe},
    {"rightarrow", XKB_KEY_Right},
    {"scrolllock", XKB_KEY_Scroll_Lock},
    {"separator", XKB_KEY_KP_Separator},
    {"shift", XKB_KEY_Shift_L},
    {"shiftleft", XKB_KEY_Shift_L},
    {"shiftright", XKB_KEY_Shift_R},
    {"spacebar", XKB_KEY_space},
    {"subtract", XKB_KEY_KP_Subtract},
    {"super", XKB_KEY_Super_L},
    {"tilde", XKB_KEY_asciitilde},
    {"underscore", XKB_KEY_underscore},
    {"uparrow", XKB_KEY_Up},
    {"volumedown", XKB_KEY_XF86AudioLowerVolume},
    {"volumemute", XKB_KEY_XF86AudioMute},
    {"volumeup", XKB_KEY_XF86AudioRaiseVolume},
    {"win", XKB_KEY_Super_L},
    {"windows", XKB_KEY_Super_L},
});

std::optional<Keysym> FindCharacter(absl::string_view name) {
  const std::optional<char32_t> character = ConsumeCodePoint(name);
  if (!character || !name.empty()) return std::nullopt;
  return KeysymForCharacter(*character);
}

std::optional<Keysym> FindSpelling(absl::string_view name) {
  const std::string plain =
      absl::StrReplaceAll(absl::AsciiStrToLower(name), {{" ", ""}, {"-", ""}, {"_", ""}});
  const auto* found = std::ranges::find(kSpellings, absl::string_view(plain), &Spelling::name);
  if (found == kSpellings.end()) return std::nullopt;
  return found->key;
}

// A character that has a keysym of its own can also be numbered by its code point.
std::optional<Keysym> UsualKeysym(Keysym key) {
  const bool is_code_point = (key & 0xFF000000) == kUnicodeKeysyms;
  return is_code_point ? KeysymForCharacter(key - kUnicodeKeysyms) : key;
}

std::optional<Keysym> FindXName(absl::string_view name) {
  // xkbcommon would take any number for a keysym, and stop reading at a null byte.
  if (absl::StartsWithIgnoreCase(name, "0x") || absl::StrContains(name, '\0')) return std::nullopt;
  const std::string text(name);
  Keysym key = xkb_keysym_from_name(text.c_str(), XKB_KEYSYM_NO_FLAGS);
  if (key == XKB_KEY_NoSymbol)
    key = xkb_keysym_from_name(text.c_str(), XKB_KEYSYM_CASE_INSENSITIVE);
  if (key == XKB_KEY_NoSymbol || key == XKB_KEY_VoidSymbol) return std::nullopt;
  return UsualKeysym(key);
}

}  // namespace

absl::StatusOr<Keysym> ParseKey(absl::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) {
    for (const auto find : {FindCharacter, FindSpelling, FindXName}) {
      const std::optional<Keysym> key = find(name);
      if (key) return UsualKeysym(xkb_keysym_to_lower(*key)).value_or(*key);
    }
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown key ", Quote(Abbreviate(name, kMaxNameBytes)),
      ". Use one character or a name such as Return, Tab, Escape, BackSpace, Delete, space, Up, "
      "Page_Down, Home, F5, ctrl, alt, shift or super. To enter text, type it instead."));
}

absl::StatusOr<std::vector<std::string>> SplitChord(absl::string_view text) {
  if (text.size() == 1) {
    RETURN_IF_ERROR(ParseKey(text).status());
    return std::vector<std::string>{std::string(text)};
  }
  std::vector<std::string> names;
  for (absl::string_view rest = text;;) {
    rest = absl::StripLeadingAsciiWhitespace(rest);
    if (rest.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("a key is missing in ", Quote(Abbreviate(text, kMaxNameBytes)),
                       R"(. Join names with "+", as in "ctrl+s" or "ctrl++".)"));
    }
    // A name has at least one character, which may itself be a plus.
    const size_t separator = rest.find('+', 1);
    names.emplace_back(absl::StripTrailingAsciiWhitespace(rest.substr(0, separator)));
    RETURN_IF_ERROR(ParseKey(names.back()).status());
    if (separator == absl::string_view::npos) return names;
    rest.remove_prefix(separator + 1);
  }
}

std::string KeyName(Keysym key) {
  std::array<char, kMaxNameBytes> name = {};
  xkb_keysym_get_name(key, name.data(), name.size());
  return name.data();
}

std::optional<Keysym> KeysymForCharacter(char32_t character) {
  if (character == '\n') return XKB_KEY_Return;
  if (character == '\t') return XKB_KEY_Tab;
  if (character < 0x20 || (character >= 0x7F && character < 0xA0)) return std::nullopt;
  const Keysym key = xkb_utf32_to_keysym(character);
  if (key == XKB_KEY_NoSymbol) return std::nullopt;
  return key;
}

bool IsCharacter(Keysym key) {
  const char32_t character = xkb_keysym_to_utf32(key);
  return character >= ' ' && character != 0x7F;
}

bool IsModifier(Keysym key) {
  const bool is_lock = key == XKB_KEY_Caps_Lock || key == XKB_KEY_Shift_Lock;
  return (key >= XKB_KEY_Shift_L && key <= XKB_KEY_Hyper_R && !is_lock) ||
         key == XKB_KEY_ISO_Level3_Shift;
}

}  // namespace steadyhand::keys
