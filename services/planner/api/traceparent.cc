#include "services/planner/api/traceparent.h"

#include <vector>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace steadyhand::planner {
namespace {

bool IsLowerHex(absl::string_view field, size_t digits) {
  return field.size() == digits && field.find_first_not_of("0123456789abcdef") == field.npos;
}

bool IsTraceId(absl::string_view field, size_t digits) {
  return IsLowerHex(field, digits) && field.find_first_not_of('0') != field.npos;
}

}  // namespace

std::string ValidTraceparent(absl::string_view header) {
  constexpr size_t kFields = 4;
  std::vector<absl::string_view> fields = absl::StrSplit(header, absl::MaxSplits('-', kFields));
  if (fields.size() < kFields || (fields.size() > kFields && fields[0] == "00")) return "";
  fields.resize(kFields);
  const bool valid = IsLowerHex(fields[0], 2) && fields[0] != "ff" && IsTraceId(fields[1], 32) &&
                     IsTraceId(fields[2], 16) && IsLowerHex(fields[3], 2);
  return valid ? absl::StrJoin(fields, "-") : "";
}

}  // namespace steadyhand::planner
