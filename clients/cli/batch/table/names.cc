#include "clients/cli/batch/table/names.h"

#include <clocale>
#include <cwctype>

#include "services/lib/base/text.h"

namespace steadyhand::cli::table {

std::u32string FoldName(std::string_view name) {
  static const locale_t kUnicode = [] {
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  std::u32string words;
  std::u32string signs;
  for (absl::string_view rest(name.data(), name.size()); !rest.empty();) {
    const char32_t character = ConsumeCodePoint(rest).value_or(U'?');
    if (iswspace_l(character, kUnicode) != 0) continue;
    (iswpunct_l(character, kUnicode) != 0 ? signs : words) +=
        static_cast<char32_t>(towlower_l(character, kUnicode));
  }
  // A column may be called "#".
  return words.empty() ? signs : words;
}

std::string Shown(std::string_view text) {
  constexpr size_t kLongestShown = 60;
  return Quote(Abbreviate({text.data(), text.size()}, kLongestShown));
}

}  // namespace steadyhand::cli::table
