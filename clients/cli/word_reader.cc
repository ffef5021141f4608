#include "clients/cli/word_reader.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/duration.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {

bool WordReader::Skip(absl::string_view word) {
  if (AtEnd() || words_[next_] != word) return false;
  ++next_;
  return true;
}

std::string WordReader::Next(absl::string_view wanted) {
  const bool missing = AtEnd();
  std::string word = missing ? "" : words_[next_++];
  complaint_ = absl::StrCat("expected ", wanted, ", found ",
                            missing ? "nothing" : Quote(Abbreviate(word, 80)));
  Require(!missing);
  return word;
}

std::pair<int, int> WordReader::Pair(char separator, absl::string_view wanted) {
  std::pair<int, int> pair;
  Require(ParsePair(Next(wanted), separator, pair));
  return pair;
}

int WordReader::Count(absl::string_view wanted) {
  int count = 0;
  Require(absl::SimpleAtoi(Next(wanted), &count) && count > 0);
  return status_.ok() ? count : 0;
}

absl::Duration WordReader::Duration() {
  const auto time = DurationFromText(Next("a duration such as 500ms or 2s"));
  Require(time >= absl::ZeroDuration());
  return status_.ok() ? *time : absl::ZeroDuration();
}

void WordReader::Require(bool valid) {
  if (!valid) Note(absl::InvalidArgumentError(complaint_));
}

bool ParsePair(absl::string_view text, char separator, std::pair<int, int>& pair) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(separator, 1));
  return absl::SimpleAtoi(parts.first, &pair.first) && absl::SimpleAtoi(parts.second, &pair.second);
}

}  // namespace steadyhand::cli
