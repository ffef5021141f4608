#include "services/lib/config/names.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/text.h"

namespace steadyhand::config {
namespace {

constexpr size_t kLongestName = 80;

// What snake_case, camelCase and kebab-case spellings have in common.
std::string Fold(absl::string_view name) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}, {"-", ""}, {" ", ""}}));
}

size_t EditDistance(absl::string_view from, absl::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

absl::Status Unknown(absl::string_view what, absl::string_view given,
                     const std::vector<std::string>& known) {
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
  return absl::InvalidArgumentError(
      absl::StrCat("unknown ", what, " ", Quote(Abbreviate(given, kLongestName)), ". ", advice));
}

// The start that all the values' names share, up to an underscore.
size_t PrefixLength(const google::protobuf::EnumDescriptor& type) {
  absl::string_view prefix = type.value(0)->name();
  for (int i = 0; i < type.value_count(); ++i) {
    while (!absl::StartsWith(type.value(i)->name(), prefix)) prefix.remove_suffix(1);
  }
  const size_t underscore = prefix.rfind('_');
  return underscore == absl::string_view::npos ? 0 : underscore + 1;
}

}  // namespace

absl::StatusOr<const google::protobuf::FieldDescriptor*> FindField(
    const google::protobuf::Descriptor& type, absl::string_view key) {
  const std::string folded = Fold(key);
  std::vector<std::string> known;
  for (int i = 0; i < type.field_count(); ++i) {
    if (Fold(type.field(i)->name()) == folded) return type.field(i);
    known.push_back(type.field(i)->name());
  }
  return Unknown("key", key, known);
}

absl::StatusOr<const google::protobuf::EnumValueDescriptor*> FindEnumValue(
    const google::protobuf::EnumDescriptor& type, absl::string_view word) {
  const std::string folded = Fold(word);
  const size_t prefix_length = PrefixLength(type);
  std::vector<std::string> known;
  for (int i = 0; i < type.value_count(); ++i) {
    const google::protobuf::EnumValueDescriptor* value = type.value(i);
    const std::string short_name = absl::AsciiStrToLower(value->name().substr(prefix_length));
    if (folded == Fold(value->name()) || folded == Fold(short_name) ||
        word == absl::StrCat(value->number())) {
      return value;
    }
    if (short_name != "unspecified") known.push_back(short_name);
  }
  return Unknown("value", word, known);
}

}  // namespace steadyhand::config
