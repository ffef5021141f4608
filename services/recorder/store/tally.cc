#include "services/recorder/store/tally.h"

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr char kTally[] = R"sql(
  INSERT INTO totals AS t (tenant, label_key, day, label_value, model, sessions, succeeded, failed,
    steps, microseconds, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    cost_micros)
  SELECT $1, key, ($2::timestamptz AT TIME ZONE 'UTC')::date, value, $3,
    $6, $7, $8, $9, $10, $11, $12, $13, $14, $15
  FROM unnest($4::bytea[], $5::bytea[]) AS label (key, value)
  ON CONFLICT (tenant, label_key, day, label_value, model) DO UPDATE SET
    sessions = t.sessions + $6, succeeded = t.succeeded + $7, failed = t.failed + $8,
    steps = t.steps + $9, microseconds = t.microseconds + $10, input_tokens = t.input_tokens + $11,
    output_tokens = t.output_tokens + $12, cache_read_tokens = t.cache_read_tokens + $13,
    cache_write_tokens = t.cache_write_tokens + $14, cost_micros = t.cost_micros + $15
  RETURNING label_key, label_value, sessions)sql";

constexpr char kDropTotal[] = R"sql(
  DELETE FROM totals WHERE tenant = $1 AND label_key = $2
    AND day = ($3::timestamptz AT TIME ZONE 'UTC')::date AND label_value = $4 AND model = $5)sql";

absl::Status Tally(sql::Connection& db, const StoredSession& ended, int64_t sign) {
  const v1::Session& session = ended.session;
  const v1::Usage& usage = session.usage();
  const absl::Time created = FromProto(session.create_time());
  const std::string& model = session.spec().model().id();
  std::vector<std::string> keys = {""};
  std::vector<std::string> values = {""};
  for (const auto& [key, value] : session.spec().labels()) {
    if (key.empty()) continue;
    keys.insert(keys.end(), {key, AnyValueOf(key)});
    // Masked, since a value ends up in a page token.
    values.insert(values.end(), {ReportText(value), ""});
  }
  const absl::Duration duration =
      session.has_start_time() ? FromProto(session.end_time()) - FromProto(session.start_time())
                               : absl::ZeroDuration();
  // clang-format off
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kTally, {
      /* 1 */ ended.tenant, created, model, sql::Byteas{{keys.begin(), keys.end()}},
      /* 5 */ sql::Byteas{{values.begin(), values.end()}}, sign,
      /* 7 */ session.state() == v1::SESSION_STATE_SUCCEEDED ? sign : 0,
      /* 8 */ session.state() == v1::SESSION_STATE_FAILED ? sign : 0,
      /* 9 */ sign * session.steps(), sign * absl::ToInt64Microseconds(duration),
      /* 11 */ sign * usage.input_tokens(), sign * usage.output_tokens(),
      /* 13 */ sign * usage.cache_read_tokens(), sign * usage.cache_write_tokens(),
      /* 15 */ sign * usage.cost_micros()}));
  // clang-format on
  for (const sql::Row& row : rows) {
    if (row.Int("sessions") > 0) continue;
    RETURN_IF_ERROR(db.Execute(kDropTotal, {ended.tenant, row.String("label_key"), created,
                                            row.String("label_value"), model}));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddToTotals(sql::Connection& db, const StoredSession& ended) {
  return Tally(db, ended, 1);
}

absl::Status RemoveFromTotals(sql::Connection& db, const StoredSession& ended) {
  return Tally(db, ended, -1);
}

}  // namespace steadyhand::recorder
