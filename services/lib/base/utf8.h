#pragma once

#include <algorithm>
#include <string>

#include <absl/strings/string_view.h>

// The characters of UTF-8 text. text.h has what decodes or checks them.
namespace steadyhand {

// Whether the byte is one of a character's that is not its first.
constexpr bool ContinuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

inline size_t CountCharacters(absl::string_view text) {
  return text.size() - std::ranges::count_if(text, ContinuesCharacter);
}

// Where the character begins that has the byte `at`, which may also be the end of `text`. That is
// at most three bytes earlier, also in bytes that are no text.
inline size_t StartOfCharacter(absl::string_view text, size_t at) {
  for (int i = 0; i < 3 && at > 0 && at < text.size() && ContinuesCharacter(text[at]); ++i) --at;
  return at;
}

inline std::string Latin1ToUtf8(absl::string_view latin1) {
  std::string text;
  for (const unsigned char byte : latin1) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

}  // namespace steadyhand
