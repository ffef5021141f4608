#pragma once

#include <absl/strings/match.h>
#include <absl/strings/string_view.h>

namespace steadyhand {

// The length of the mark that Windows' editors put before UTF-8, or 0 if `text` has none.
inline size_t ByteOrderMarkLength(absl::string_view text) {
  constexpr absl::string_view kMark = "\xEF\xBB\xBF";
  return absl::StartsWith(text, kMark) ? kMark.size() : 0;
}

}  // namespace steadyhand
