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
#include "services/recorder/store/tally.h"

namespace steadyhand::recorder {
namespace {

// Up to this many days, a label's values are looked for day by day.
constexpr int kFewDays = 92;

constexpr char kSums[] = R"sql(
  sum(sessions) AS sessions, sum(succeeded) AS succeeded, sum(failed) AS failed,
  sum(steps) AS steps, sum(microseconds) AS microseconds, sum(input_tokens) AS input_tokens,
  sum(output_tokens) AS output_tokens, sum(cache_read_tokens) AS cache_read_tokens,
  sum(cache_write_tokens) AS cache_write_tokens, sum(cost_micros) AS cost_micros)sql";

constexpr char kConditions[] = R"sql(
  tenant = $1 AND label_key = $2 AND label_value {value} $5 AND label_value >= $6
  AND $7::bytea IN ('', model) AND model >= $8)sql";

constexpr char kSumTotals[] = R"sql(
  SELECT {key} AS key, {sums} FROM totals
  WHERE day BETWEEN $3::text::date AND $4::text::date AND {conditions}
  GROUP BY {column} ORDER BY {column} LIMIT $9)sql";

// PostgreSQL expects a handful of rows, and would sort all the values of a label to get a page.
constexpr char kReadInOrder[] = "SET LOCAL enable_sort = off; SET LOCAL enable_hashagg = off";

// A page's values are among the first of each day. In the order of the values alone, those of all
// the other days might have to be passed first.
constexpr char kSumValuesOfFewDays[] = R"sql(
  SELECT key, sums.* FROM (
    SELECT DISTINCT label_value AS key
    FROM generate_series(0, $4::text::date - $3::text::date) AS later, LATERAL (
      SELECT DISTINCT label_value FROM totals WHERE day = $3::text::date + later AND {conditions}
      ORDER BY label_value LIMIT $9) AS of_a_day
    ORDER BY key LIMIT $9
  ) AS page, LATERAL (
    SELECT {sums} FROM totals WHERE tenant = $1 AND label_key = $2 AND label_value = page.key
      AND day BETWEEN $3::text::date AND $4::text::date AND $7::bytea IN ('', model)) AS sums
  ORDER BY key)sql";

bool SpansFewDays(const v1::ListTotalsRequest& request) {
  absl::CivilDay first;
  absl::CivilDay last;
  return absl::ParseCivilTime(request.first_day(), &first) &&
         absl::ParseCivilTime(request.last_day(), &last) && last - first < kFewDays;
}

// Where the values make no difference, the rows that count them all together are far fewer.
std::string StoredKey(const v1::ListTotalsRequest& request) {
  const bool by_value = request.has_label_value() || request.group_by() == v1::GROUPING_LABEL;
  return by_value || request.label_key().empty() ? request.label_key()
                                                 : AnyValueOf(request.label_key());
}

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
  const bool day_by_day = request.group_by() == v1::GROUPING_LABEL && SpansFewDays(request);
  const std::string conditions =
      absl::StrReplaceAll(kConditions, {{"{value}", request.has_label_value() ? "=" : ">="}});
  return absl::StrReplaceAll(
      day_by_day ? kSumValuesOfFewDays : kSumTotals,
      {{"{column}", column}, {"{key}", key}, {"{sums}", kSums}, {"{conditions}", conditions}});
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
  sql::Rows rows;
  RETURN_IF_ERROR(db.ReadSnapshot([&]() -> absl::Status {
    if (request.group_by() == v1::GROUPING_LABEL && !SpansFewDays(request)) {
      RETURN_IF_ERROR(db.RunScript(kReadInOrder));
    }
    ASSIGN_OR_RETURN(rows, db.Query(statement, {tenant, StoredKey(request), first_day, last_day,
                                                request.label_value(), first_value, request.model(),
                                                first_model, size + 1}));
    return absl::OkStatus();
  }));
  v1::ListTotalsResponse response;
  if (std::ssize(rows) > size) {
    response.set_next_page_token(MakePageToken(query, {.name = rows.back().String("key")}));
    rows.pop_back();
  }
  for (const sql::Row& row : rows) *response.add_totals() = ToTotal(row);
  return response;
}

}  // namespace steadyhand::recorder
