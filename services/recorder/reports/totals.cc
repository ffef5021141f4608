#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/civil_time.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/time.h"
#include "services/recorder/reports/reports.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/page_token.h"

namespace steadyhand::recorder {
namespace {

constexpr char kSumTotals[] = R"sql(
  SELECT {key} AS key, sum(sessions) AS sessions, sum(succeeded) AS succeeded,
    sum(failed) AS failed, sum(steps) AS steps, sum(microseconds) AS microseconds,
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
    sum(cache_read_tokens) AS cache_read_tokens, sum(cache_write_tokens) AS cache_write_tokens,
    sum(cost_micros) AS cost_micros
  FROM totals
  WHERE tenant = $1 AND label_key = $2 AND day BETWEEN $3::text::date AND $4::text::date
    AND label_value {value} $5 AND label_value >= $6 AND $7::bytea IN ('', model) AND model >= $8
  GROUP BY {column} ORDER BY {column} LIMIT $9)sql";

absl::StatusOr<std::string> SumsBy(const v1::ListTotalsRequest& request) {
  const char* column = nullptr;
  const char* key = nullptr;
  switch (request.group_by()) {
    case v1::GROUPING_UNSPECIFIED:
      column = "tenant", key = "''";
      break;
    case v1::GROUPING_DAY:
      column = "day", key = "to_char(day, 'YYYY-MM-DD')";
      break;
    case v1::GROUPING_LABEL:
      column = key = "label_value";
      break;
    case v1::GROUPING_MODEL:
      column = key = "model";
      break;
    default:
      return absl::InvalidArgumentError(absl::StrCat(request.group_by(), " is no grouping"));
  }
  if (request.label_key().empty() &&
      (request.group_by() == v1::GROUPING_LABEL || request.has_label_value())) {
    return absl::InvalidArgumentError("GROUPING_LABEL and label_value need a label_key");
  }
  return absl::StrReplaceAll(
      kSumTotals,
      {{"{column}", column}, {"{key}", key}, {"{value}", request.has_label_value() ? "=" : ">="}});
}

absl::StatusOr<std::string> DayOr(const char* fallback, const std::string& text,
                                  absl::string_view field) {
  if (text.empty()) return fallback;
  absl::CivilDay day;
  if (text.size() == 10 && absl::ParseCivilTime(text, &day) && absl::FormatCivilTime(day) == text) {
    return text;
  }
  return absl::InvalidArgumentError(absl::StrCat(field, " is ", Quote(Abbreviate(text, 40)),
                                                 ", and must be a day such as 2026-06-30"));
}

v1::Total ToTotal(const sql::Row& row) {
  v1::Total total;
  total.set_key(row.String("key"));
  total.set_sessions(row.Int("sessions"));
  total.set_succeeded(row.Int("succeeded"));
  total.set_failed(row.Int("failed"));
  total.set_steps(row.Int("steps"));
  *total.mutable_duration() = ToProto(absl::Microseconds(row.Int("microseconds")));
  v1::Usage& usage = *total.mutable_usage();
  usage.set_input_tokens(row.Int("input_tokens"));
  usage.set_output_tokens(row.Int("output_tokens"));
  usage.set_cache_read_tokens(row.Int("cache_read_tokens"));
  usage.set_cache_write_tokens(row.Int("cache_write_tokens"));
  usage.set_cost_micros(row.Int("cost_micros"));
  return total;
}

}  // namespace

absl::StatusOr<v1::ListTotalsResponse> ListTotals(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListTotalsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const std::string statement, SumsBy(request));
  ASSIGN_OR_RETURN(std::string first_day, DayOr("-infinity", request.first_day(), "first_day"));
  ASSIGN_OR_RETURN(const std::string last_day, DayOr("infinity", request.last_day(), "last_day"));
  v1::ListTotalsRequest listing = request;
  listing.clear_page_size();
  listing.clear_page_token();
  const std::string query = DigestOf({tenant, DigestOfRequest(listing)});
  // The token holds the next page's first key.
  std::string first_value;
  std::string first_model;
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(const PagePosition next, ParsePageToken(query, request.page_token()));
    if (request.group_by() == v1::GROUPING_DAY) first_day = next.name;
    if (request.group_by() == v1::GROUPING_LABEL) first_value = next.name;
    if (request.group_by() == v1::GROUPING_MODEL) first_model = next.name;
  }
  ASSIGN_OR_RETURN(
      sql::Rows rows,
      db.Query(statement, {tenant, request.label_key(), first_day, last_day, request.label_value(),
                           first_value, request.model(), first_model, size + 1}));
  v1::ListTotalsResponse response;
  if (std::ssize(rows) > size) {
    response.set_next_page_token(MakePageToken(query, {.name = rows.back().String("key")}));
    rows.pop_back();
  }
  for (const sql::Row& row : rows) *response.add_totals() = ToTotal(row);
  return response;
}

}  // namespace steadyhand::recorder
