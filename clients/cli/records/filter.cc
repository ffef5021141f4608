#include "clients/cli/records/filter.h"

#include <absl/strings/str_cat.h>
#include <absl/time/civil_time.h>

#include "clients/cli/options.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/names.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

enum class Edge : uint8_t { kStart, kEnd };

std::optional<absl::Time> ParseMoment(const std::string& text, Edge edge, absl::Time now) {
  // Abseil would take June 31 for July 1.
  if (absl::CivilDay day; absl::ParseCivilTime(text, &day) && absl::FormatCivilTime(day) == text) {
    return absl::FromCivil(edge == Edge::kEnd ? day + 1 : day, absl::UTCTimeZone());
  }
  if (absl::Time time; absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return time;
  if (const std::optional<absl::Duration> age = ParseSpan(text)) return now - *age;
  return std::nullopt;
}

absl::StatusOr<google::protobuf::Timestamp> ParseBound(const std::string& text, Edge edge,
                                                       absl::Time now) {
  const std::optional<absl::Time> time = ParseMoment(text, edge, now);
  const absl::civil_year_t year = time ? absl::ToCivilYear(*time, absl::UTCTimeZone()).year() : 0;
  if (year >= 1000 && year <= 9999) return ToProto(*time);
  return absl::InvalidArgumentError(absl::StrCat(
      edge == Edge::kStart ? "--since" : "--until",
      " takes a day such as 2026-06-30, a time such as 2026-06-30T14:00:00Z, or an age such as 7d "
      "or 12h, not ",
      Quote(text)));
}

absl::Status AddEnumValues(absl::string_view flag, const google::protobuf::EnumDescriptor& type,
                           const std::vector<std::string>& names,
                           google::protobuf::RepeatedField<int>& numbers) {
  for (const std::string& name : names) {
    const auto value = config::FindEnumValue(type, name);
    if (!value.ok()) return Annotate(value.status(), flag);
    numbers.Add((*value)->number());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::SessionFilter> MakeFilter(const FilterFlags& flags, absl::Time now) {
  v1::SessionFilter filter;
  RETURN_IF_ERROR(AddEnumValues("--state", *v1::SessionState_descriptor(), flags.states,
                                *filter.mutable_states()));
  RETURN_IF_ERROR(AddEnumValues("--failure", *v1::FailureReason_descriptor(), flags.failures,
                                *filter.mutable_failure_reasons()));
  if (!flags.since.empty()) {
    ASSIGN_OR_RETURN(*filter.mutable_created_since(), ParseBound(flags.since, Edge::kStart, now));
  }
  if (!flags.until.empty()) {
    ASSIGN_OR_RETURN(*filter.mutable_created_before(), ParseBound(flags.until, Edge::kEnd, now));
  }
  if (filter.has_created_since() && filter.has_created_before() &&
      FromProto(filter.created_since()) >= FromProto(filter.created_before())) {
    return absl::InvalidArgumentError("--since must be earlier than --until");
  }
  ASSIGN_OR_RETURN(const Labels labels, ParseLabels(flags.labels));
  filter.mutable_labels()->insert(labels.begin(), labels.end());
  filter.set_model(flags.model);
  filter.set_creator(flags.creator);
  filter.set_words(flags.words);
  if (flags.failed_goal) filter.set_failed_goal(*flags.failed_goal);
  filter.set_in_doubt(flags.in_doubt);
  filter.set_unretried(flags.unretried);
  filter.set_legal_hold(flags.legal_hold);
  return filter;
}

}  // namespace steadyhand::cli
