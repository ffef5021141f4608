#include "services/lib/observation/word_table.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/text.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::observation {
namespace {

// Icons and scraps of borders are read as a character or two, with little confidence.
bool IsScrap(const v1::Word& word) {
  const auto letters = std::ranges::count_if(word.text(), absl::ascii_isalnum);
  return word.text().empty() || (letters < 4 && word.confidence() < (letters == 0 ? 80 : 45));
}

}  // namespace

std::vector<v1::Word> ParseWordTable(absl::string_view table, int factor) {
  constexpr size_t kLeftColumn = 6;
  constexpr size_t kTextColumn = 11;
  constexpr double kLargestNumber = 1e6;
  constexpr absl::string_view kWordLevel = "5";
  std::vector<v1::Word> words;
  for (const absl::string_view line : absl::StrSplit(table, '\n')) {
    const std::vector<absl::string_view> columns = absl::StrSplit(line, '\t');
    if (columns.size() <= kTextColumn || columns.front() != kWordLevel) continue;
    const auto number = [&](size_t column, int divisor) {
      double value = 0;
      const bool plausible = absl::SimpleAtod(columns[kLeftColumn + column], &value) &&
                             value >= 0 && value <= kLargestNumber;
      return plausible ? static_cast<int>(value / divisor) : 0;
    };
    v1::Word word;
    word.set_text(ToValidUtf8(absl::StripAsciiWhitespace(columns[kTextColumn])));
    *word.mutable_bounds() =
        ToRegion({number(0, factor), number(1, factor), std::max(number(2, factor), 1),
                  std::max(number(3, factor), 1)});
    word.set_confidence(std::clamp(number(4, 1), 0, 100));
    if (!IsScrap(word)) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace steadyhand::observation
