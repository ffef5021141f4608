#include "services/lib/config/spelling.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/edit_distance.h"
#include "services/lib/base/masking.h"
#include "services/lib/base/text.h"

namespace steadyhand::config {
namespace {

constexpr size_t kLongestName = 80;

std::string Fold(absl::string_view name) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}, {"-", ""}, {" ", ""}}));
}

}  // namespace

bool IsSameName(absl::string_view one, absl::string_view other) { return Fold(one) == Fold(other); }

absl::Status UnknownName(absl::string_view what, absl::string_view given,
                         const std::vector<std::string>& known, absl::string_view remark) {
  const std::string folded = Fold(given.substr(0, kLongestName));
  std::string advice = known.empty() ? "Nothing is expected here"
                                     : absl::StrCat("Choose from: ", absl::StrJoin(known, ", "));
  size_t nearest = std::max<size_t>(2, folded.size() / 3) + 1;
  for (const std::string& name : known) {
    if (const size_t distance = EditDistance(folded, Fold(name)); distance < nearest) {
      nearest = distance;
      advice = absl::StrCat("Did you mean ", Quote(name), "?");
    }
  }
  const std::string aside = remark.empty() ? "" : absl::StrCat(" (", remark, ")");
  return absl::InvalidArgumentError(
      absl::StrCat("unknown ", what, " ", Shown(given), aside, ". ", advice));
}

absl::StatusOr<bool> ParseBool(absl::string_view text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "on" || word == "off") return word == "on";
  if (bool value = false; absl::SimpleAtob(word, &value)) return value;
  return Expected("true or false", text);
}

absl::Status Expected(absl::string_view what, absl::string_view text) {
  return absl::InvalidArgumentError(absl::StrCat("expected ", what, ", found ", Shown(text)));
}

std::string Shown(absl::string_view text) {
  // A credential that was cut short might not be recognised.
  constexpr size_t kMaskedBytes = 4096;
  return Quote(Abbreviate(MaskCredentials(text.substr(0, kMaskedBytes)), kLongestName));
}

}  // namespace steadyhand::config
