#include "services/lib/base/text.h"

#include <array>
#include <bit>

#include <absl/strings/str_format.h>

#include "services/lib/base/utf8.h"

namespace steadyhand {

std::optional<char32_t> ConsumeCodePoint(absl::string_view& text) {
  const absl::string_view input = text;
  text.remove_prefix(1);
  const auto lead = static_cast<unsigned char>(input[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length == 1 || length > 4 || length > input.size()) return std::nullopt;
  char32_t code = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if (!ContinuesCharacter(input[i])) return std::nullopt;
    code = code << 6 | (input[i] & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeastOfLength[length] || code > 0x10FFFF || surrogate) return std::nullopt;
  text.remove_prefix(length - 1);
  return code;
}

std::string ToValidUtf8(absl::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const char* start = bytes.data();
    if (ConsumeCodePoint(bytes)) {
      text.append(start, bytes.data());
    } else {
      text += "\uFFFD";
    }
  }
  return text;
}

std::string Abbreviate(absl::string_view bytes, size_t max_bytes) {
  if (bytes.size() <= max_bytes) return ToValidUtf8(bytes);
  return ToValidUtf8(bytes.substr(0, StartOfCharacter(bytes, max_bytes))) + "...";
}

std::string Quote(absl::string_view bytes) {
  std::string quoted = "\"";
  for (const char c : ToValidUtf8(bytes)) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (c == '\n') {
      quoted += "\\n";
    } else if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F) {
      absl::StrAppendFormat(&quoted, "\\u%04x", c);
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

}  // namespace steadyhand
