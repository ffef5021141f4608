#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand {

// Where the character begins that has the byte `at`, which may also be the end of `text`.
inline size_t StartOfCharacter(absl::string_view text, size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

}  // namespace steadyhand
