#include "services/lib/json/json.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/json/parse.h"

namespace steadyhand {
namespace {

constexpr size_t kEscapeLength = 6;
// Far above any real count, and low enough that sums and prices cannot overflow.
constexpr uint64_t kMaxCount = 1'000'000'000;

// Whether `text` starts with the escape of one of the 1,024 code units from `first`.
bool StartsWithSurrogate(absl::string_view text, uint32_t first) {
  uint32_t unit = 0;
  return text.size() >= kEscapeLength && absl::StartsWith(text, "\\u") &&
         absl::SimpleHexAtoi(text.substr(2, 4), &unit) && unit >= first && unit < first + 0x400;
}

}  // namespace

std::string MendJson(absl::string_view text) {
  std::string mended = ToValidUtf8(text);
  for (size_t at = mended.find('\\'); at != std::string::npos; at = mended.find('\\', at + 2)) {
    const absl::string_view rest = absl::string_view(mended).substr(at);
    const bool high = StartsWithSurrogate(rest, 0xD800);
    if (high && StartsWithSurrogate(rest.substr(kEscapeLength), 0xDC00)) {
      at += kEscapeLength;
    } else if (high || StartsWithSurrogate(rest, 0xDC00)) {
      mended.replace(at, kEscapeLength, "\\ufffd");
    }
  }
  return mended;
}

absl::StatusOr<Json> ParseObject(absl::string_view text) {
  absl::StatusOr<Json> value = ParseJson(text);
  if (value.ok() && value->is_object()) return value;
  return absl::InvalidArgumentError(absl::StrCat(Quote(Abbreviate(text, 200)), " ",
                                                 absl::IsOutOfRange(value.status())
                                                     ? value.status().message()
                                                     : "is not a well-formed JSON object"));
}

const Json& Member(const Json& object, const char* key) {
  static const Json kNull;
  const auto member = object.find(key);
  return member == object.end() ? kNull : *member;
}

std::string TextMember(const Json& object, const char* key) {
  const Json& member = Member(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

const Json& FirstItem(const Json& list) {
  static const Json kNull;
  return list.is_array() && !list.empty() ? list.front() : kNull;
}

int64_t CountMember(const Json& object, const char* key) {
  const Json& member = Member(object, key);
  if (!member.is_number_unsigned()) return 0;
  return static_cast<int64_t>(std::min(member.get<uint64_t>(), kMaxCount));
}

}  // namespace steadyhand
