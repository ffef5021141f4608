#include "services/recorder/store/words.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/text.h"

namespace steadyhand::recorder {
namespace {

constexpr size_t kLongestPattern = 200;

// It is built into the C library, so it does not depend on what is installed.
locale_t Unicode() {
  static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale;
}

// Thai and Lao; kana and ideographs.
bool StandsAlone(char32_t character) {
  return (character >= 0x0E00 && character <= 0x0EFF) ||
         (character >= 0x3040 && character <= 0x9FFF) || character >= 0x20000;
}

}  // namespace

void AddWords(absl::string_view text, size_t most, std::set<std::string>& words) {
  // Code points with a dot after each, since a word is only ever compared.
  std::string word;
  const auto end_word = [&] {
    if (!word.empty() && words.size() < most) words.insert(word);
    word.clear();
  };
  while (!text.empty() && words.size() < most) {
    const char32_t character = ConsumeCodePoint(text).value_or(' ');
    const bool in_word = iswalnum_l(character, Unicode()) != 0;
    if (!in_word || StandsAlone(character)) end_word();
    // By way of the upper case, which the two lower cases of sigma share.
    if (in_word)
      absl::StrAppend(&word, towlower_l(towupper_l(character, Unicode()), Unicode()), ".");
    if (StandsAlone(character)) end_word();
  }
  end_word();
}

std::string GoalPattern(absl::string_view task) {
  std::string pattern;
  for (const absl::string_view word :
       absl::StrSplit(task, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
    absl::StrAppend(&pattern, pattern.empty() ? "" : " ",
                    std::ranges::any_of(word, absl::ascii_isdigit) ? "#" : word);
    if (pattern.size() > kLongestPattern) break;
  }
  return Abbreviate(pattern, kLongestPattern);
}

}  // namespace steadyhand::recorder
