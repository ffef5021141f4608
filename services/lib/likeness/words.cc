#include "services/lib/likeness/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

namespace steadyhand::likeness {
namespace {

// Whether the bytes on both sides of `at` belong together, as in "INV20", "5.20" or "2026-01-12".
bool SplitsWord(absl::string_view text, size_t at) {
  const auto byte = [&](size_t i) { return i < text.size() ? text[i] : ' '; };
  const auto joins_digits = [&](size_t i) {
    return absl::StrContains(".,-/:", byte(i)) && absl::ascii_isdigit(byte(i - 1)) &&
           absl::ascii_isdigit(byte(i + 1));
  };
  return (absl::ascii_isalnum(byte(at - 1)) && absl::ascii_isalnum(byte(at))) || joins_digits(at) ||
         joins_digits(at - 1);
}

}  // namespace

std::string ReplaceWords(absl::string_view text,
                         const std::map<std::string, std::string>& replacements) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const std::pair<const std::string, std::string>* longest = nullptr;
    // Of keys that start alike, the longer comes later.
    for (const auto& entry : replacements) {
      const std::string& key = entry.first;
      if (!key.empty() && absl::StartsWith(text.substr(at), key) && !SplitsWord(text, at) &&
          !SplitsWord(text, at + key.size())) {
        longest = &entry;
      }
    }
    result += longest == nullptr ? std::string(1, text[at]) : longest->second;
    at += longest == nullptr ? 1 : longest->first.size();
  }
  return result;
}

bool HasWords(absl::string_view text, const std::string& words) {
  return ReplaceWords(text, {{words, ""}}).size() != text.size();
}

}  // namespace steadyhand::likeness
