#include "services/stand_in_model/provider/keys.h"

#include <array>

#include <absl/strings/ascii.h>

namespace steadyhand::stand_in {
namespace {

struct KeyNames {
  absl::string_view keysym;
  // In the order of `KeySpelling`.
  std::array<absl::string_view, 3> spellings;
};

// Any other key differs only in case.
constexpr KeyNames kKeyNames[] = {
    {"ctrl", {"ctrl", "control", "ctrl"}},
    {"super", {"meta", "command", "win"}},
    {"return", {"enter", "enter", "enter"}},
    {"escape", {"esc", "escape", "esc"}},
    {"page_up", {"pageup", "pageup", "pageup"}},
    {"page_down", {"pagedown", "pagedown", "pagedown"}},
    {"up", {"arrowup", "up", "up"}},
    {"down", {"arrowdown", "down", "down"}},
    {"left", {"arrowleft", "left", "left"}},
    {"right", {"arrowright", "right", "right"}},
    {"equal", {"=", "equals", "="}},
    {"semicolon", {";", "semicolon", ";"}},
    {"plus", {"+", "+", "+"}},
    {"minus", {"-", "-", "-"}},
    {"comma", {",", ",", ","}},
    {"period", {".", ".", "."}},
    {"slash", {"/", "/", "/"}},
};

std::string SpellKey(absl::string_view keysym, KeySpelling spelling) {
  std::string key = absl::AsciiStrToLower(keysym);
  for (const KeyNames& names : kKeyNames) {
    if (names.keysym != key) continue;
    key = std::string(names.spellings[static_cast<size_t>(spelling)]);
    break;
  }
  return spelling == KeySpelling::kOpenAi ? absl::AsciiStrToUpper(key) : key;
}

}  // namespace

std::vector<std::string> SpellKeys(absl::string_view chord, KeySpelling spelling) {
  std::vector<std::string> keys;
  while (!chord.empty()) {
    // From the second character on, since a key may itself be "+".
    const absl::string_view key = chord.substr(0, chord.find('+', 1));
    keys.push_back(SpellKey(key, spelling));
    chord = absl::ClippedSubstr(chord, key.size() + 1);
  }
  return keys;
}

}  // namespace steadyhand::stand_in
