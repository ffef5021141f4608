#include "services/recorder/store/brakes.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"

namespace steadyhand::recorder {
namespace {

constexpr int kMaxBrakes = 1000;

constexpr char kAdd[] = R"sql(
  INSERT INTO brakes (tenant, digest, selector, traits)
  SELECT $1, $2, $3, $4 WHERE (SELECT count(*) FROM brakes WHERE tenant = $1::text) < $5
  ON CONFLICT DO NOTHING)sql";

constexpr char kPause[] = R"sql(
  UPDATE brakes SET paused = true, paused_reason = $3
  WHERE tenant = $1 AND digest = $2 RETURNING *)sql";

constexpr char kArm[] = R"sql(
  UPDATE brakes SET armed_reason = $3, pause_after_failures = $4
  WHERE tenant = $1 AND digest = $2 RETURNING *)sql";

constexpr char kRelease[] = R"sql(
  UPDATE brakes SET paused = false, paused_reason = '', failures_in_a_row = 0,
    pause_after_failures = CASE WHEN $3 THEN 0 ELSE pause_after_failures END,
    armed_reason = CASE WHEN $3 THEN '' ELSE armed_reason END
  WHERE tenant = $1 AND digest = $2 RETURNING *, notice('queue'))sql";

// Locked in one order, so that sessions that end together cannot deadlock.
constexpr char kCovering[] = R"sql(
  WITH covering AS (
    SELECT b.id, NOT b.paused AND b.pause_after_failures BETWEEN 1 AND b.failures_in_a_row + 1
      AS trips
    FROM sessions s JOIN brakes b ON b.tenant = s.tenant AND s.traits @> b.traits
    WHERE s.id = $1 ORDER BY b.id FOR UPDATE OF b
  ))sql";

constexpr char kCountFailure[] = R"sql(
  UPDATE brakes SET failures_in_a_row = failures_in_a_row + 1, paused = paused OR trips,
    paused_reason = CASE
      WHEN NOT trips THEN paused_reason
      WHEN armed_reason <> '' THEN armed_reason
      ELSE convert_to('failures in a row: ' || failures_in_a_row + 1, 'UTF8') END
  FROM covering WHERE brakes.id = covering.id)sql";

constexpr char kCountSuccess[] = R"sql(
  UPDATE brakes SET failures_in_a_row = 0 FROM covering WHERE brakes.id = covering.id)sql";

absl::StatusOr<v1::Brake> ToBrake(const sql::Row& row) {
  v1::Brake brake;
  RETURN_IF_ERROR(ParseStored(row.String("selector"), *brake.mutable_selector()));
  brake.set_paused(row.Bool("paused"));
  brake.set_reason(row.String(brake.paused() ? "paused_reason" : "armed_reason"));
  brake.set_pause_after_failures(static_cast<int>(row.Int("pause_after_failures")));
  brake.set_failures_in_a_row(static_cast<int>(row.Int("failures_in_a_row")));
  return brake;
}

}  // namespace

absl::StatusOr<v1::ListBrakesResponse> ReadBrakes(sql::Connection& db,
                                                  const wire::ReadBrakesRequest& request) {
  RETURN_IF_ERROR(CheckTenant(request.tenant()));
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query("SELECT * FROM brakes WHERE tenant = $1 ORDER BY id", {request.tenant()}));
  v1::ListBrakesResponse response;
  for (const sql::Row& row : rows) {
    ASSIGN_OR_RETURN(*response.add_brakes(), ToBrake(row));
  }
  return response;
}

absl::StatusOr<v1::Brake> PauseQueue(sql::Connection& db, const std::string& tenant,
                                     const v1::PauseQueueRequest& request) {
  const sql::Texts traits = TraitsOf(request.selector());
  const std::string digest = DigestOf(traits);
  RETURN_IF_ERROR(Acquire(db, Lock::kBrakeCount, tenant));
  RETURN_IF_ERROR(db.Execute(
      kAdd, {tenant, digest, request.selector().SerializeAsString(), traits, kMaxBrakes}));
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      request.after_failures() > 0
          ? db.Query(kArm, {tenant, digest, request.reason(), request.after_failures()})
          : db.Query(kPause, {tenant, digest, request.reason()}));
  if (rows.empty()) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "there are already ", kMaxBrakes, " brakes, which is the limit. Resume and disarm some"));
  }
  return ToBrake(rows[0]);
}

absl::StatusOr<v1::Brake> ResumeQueue(sql::Connection& db, const std::string& tenant,
                                      const v1::ResumeQueueRequest& request) {
  RETURN_IF_ERROR(Acquire(db, Lock::kBrakeCount, tenant));
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query(kRelease, {tenant, DigestOf(TraitsOf(request.selector())), request.disarm()}));
  if (rows.empty()) {
    return WithReason(absl::NotFoundError("no brake has exactly that selector"),
                      reasons::kBrakeNotFound);
  }
  if (rows[0].Int("pause_after_failures") == 0) {
    RETURN_IF_ERROR(db.Execute("DELETE FROM brakes WHERE id = $1", {rows[0].Int("id")}));
  }
  return ToBrake(rows[0]);
}

absl::Status CountOutcome(sql::Connection& db, int64_t session_id, const v1::Session& session) {
  if (session.state() == v1::SESSION_STATE_SUCCEEDED) {
    return db.Execute(absl::StrCat(kCovering, kCountSuccess), {session_id});
  }
  if (session.state() == v1::SESSION_STATE_FAILED && session.has_start_time()) {
    return db.Execute(absl::StrCat(kCovering, kCountFailure), {session_id});
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::recorder
