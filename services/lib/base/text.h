#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand {

// Removes the first character of `text`, which is not empty, and returns it. If that is not
// well-formed UTF-8, removes one byte and returns nothing.
std::optional<char32_t> ConsumeCodePoint(absl::string_view& text);

// Replaces each byte that is not part of well-formed UTF-8 with U+FFFD.
std::string ToValidUtf8(absl::string_view bytes);

// Valid UTF-8 made from at most `max_bytes` of the input, followed by "..." if that was not all.
std::string Abbreviate(absl::string_view bytes, size_t max_bytes);

// A JSON string literal. Also the way to show outside text in a message.
std::string Quote(absl::string_view bytes);

}  // namespace steadyhand
