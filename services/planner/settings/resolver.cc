#include "services/planner/settings/resolver.h"

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {

void Resolver::Span(absl::string_view field, google::protobuf::Duration& value,
                    absl::Duration fallback, absl::Duration most) {
  CheckSpan(field, value, most);
  const absl::Duration given = FromProto(value);
  value = ToProto(given == absl::ZeroDuration() ? fallback : given);
}

void Resolver::CheckSpan(absl::string_view field, const google::protobuf::Duration& value,
                         absl::Duration most) {
  const absl::Duration given = FromProto(value);
  Require(given >= absl::ZeroDuration() && given <= most,
          absl::StrCat(field, " must be from 0 to ", absl::FormatDuration(most), ", but is ",
                       absl::FormatDuration(given)));
}

void Resolver::CheckEntries(absl::string_view field, size_t entries, size_t most) {
  Require(entries <= most,
          absl::StrCat(field, " has ", entries, " entries, and the limit is ", most));
}

void Resolver::CheckBytes(absl::string_view field, size_t bytes, size_t most) {
  Require(bytes <= most, absl::StrCat(field, " has ", bytes, " bytes, and the limit is ", most));
}

void Resolver::CheckPattern(absl::string_view field, const std::string& pattern) {
  if (status_.ok()) status_ = Annotate(patterns_.Compile(pattern).status(), field);
}

void Resolver::Require(bool holds, absl::string_view otherwise) {
  if (!holds) status_.Update(absl::InvalidArgumentError(otherwise));
}

void Resolver::CheckRange(absl::string_view field, int64_t value, int64_t most) {
  Require(value >= 0 && value <= most,
          absl::StrCat(field, " must be from 1 to ", most, ", but is ", value));
}

}  // namespace steadyhand::planner
