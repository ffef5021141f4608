#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

// The one table of key names, shared by the planner and every desktop backend.
namespace steadyhand::keys {

// A key's meaning, numbered as in X11 and VNC.
using Keysym = uint32_t;

// Accepts X keysym names ("Page_Down"), common spellings ("pagedown", "arrowdown", "enter",
// "cmd") and single characters. "A" names the same key as "a": case matters only where it alone
// tells two keys apart, as in "kana_A" and "kana_a". All spellings of a key give the same keysym.
// The error tells a model what it can send instead.
absl::StatusOr<Keysym> ParseKey(absl::string_view name);

// Splits "ctrl+shift+T", "ctrl++" or "+" into names as written, each of which `ParseKey` accepts.
absl::StatusOr<std::vector<std::string>> SplitChord(absl::string_view text);

// The X name, which `ParseKey` accepts.
std::string KeyName(Keysym key);

// The keysym that types `character`. A line feed is Return and a tab is Tab. Other control
// characters and Unicode's noncharacters have none.
std::optional<Keysym> KeysymForCharacter(char32_t character);

// Whether the key writes a character, as a keypad's digit does and Return or an arrow does not.
bool IsCharacter(Keysym key);

// Whether the key is Shift, Control, Alt, Super or the like, and does nothing alone.
bool IsModifier(Keysym key);

}  // namespace steadyhand::keys
