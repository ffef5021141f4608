#include "services/recorder/store/claims.h"

#include <algorithm>
#include <limits>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"

namespace steadyhand::recorder {
namespace {

// Keeps the admission lock short. The planner asks again at the next notice.
constexpr int kMaxClaimsPerCall = 1000;

// Sessions that need a planner whatever the limits say. A locked one is being claimed or renewed,
// or is getting a message or being yielded, which brings another notice.
constexpr char kTakeOver[] = R"sql(
  WITH chosen AS (
    SELECT id FROM sessions s
    WHERE id = ANY (ARRAY(
        SELECT id FROM sessions WHERE admitted AND claim_expiry <= statement_timestamp()
        UNION SELECT session_id FROM inbox
        UNION SELECT id FROM sessions
          WHERE NOT admitted AND end_time IS NULL AND due_time <= statement_timestamp()))
      AND (admitted OR end_time IS NULL AND (due_time <= statement_timestamp()
                                             OR EXISTS (SELECT FROM inbox WHERE session_id = s.id)))
      AND claim_expiry <= statement_timestamp() AND min_reader_version <= $3
    ORDER BY admitted DESC, rank, id LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
  ), claimed AS (
    UPDATE sessions SET epoch = epoch + 1, held = true, owner = $1,
      claim_expiry = statement_timestamp() + $2::interval
    WHERE id = ANY (ARRAY(SELECT id FROM chosen))
    RETURNING id, rank, tenant, name, epoch, admitted, lease_token
  )
  SELECT *, notice('log', name, tenant),
    (SELECT sealed FROM sealed_secrets WHERE session_id = claimed.id) AS sealed_secrets
  FROM claimed ORDER BY admitted DESC, rank, id)sql";

// The first session after place ($7, $8) in the queue that may start. It is judged on one snapshot,
// in which an ending that frees a place has also tripped its brakes.
constexpr char kFindNext[] = R"sql(
  WITH running AS MATERIALIZED (
    SELECT tenant, pool, concurrency_key, leased FROM sessions WHERE admitted
  ), open_pools AS MATERIALIZED (
    SELECT name FROM unnest($1::bytea[], $2::bigint[]) AS p (name, idle)
    WHERE idle > (SELECT count(*) FROM running WHERE pool = p.name AND NOT leased)
  ), by_tenant AS (
    SELECT jsonb_object_agg(tenant, count) AS counts
    FROM (SELECT tenant, count(*) FROM running GROUP BY 1) AS counted
  ), by_key AS (
    SELECT jsonb_object_agg(concurrency_key, count) AS counts
    FROM (SELECT concurrency_key, count(*) FROM running
          WHERE concurrency_key <> '' GROUP BY 1) AS counted
  )
  SELECT first.* FROM open_pools, LATERAL (
    SELECT rank, id FROM sessions s
    WHERE NOT admitted AND end_time IS NULL AND pool = open_pools.name AND (rank, id) > ($7, $8)
      AND claim_expiry <= statement_timestamp() AND due_time > statement_timestamp()
      AND min_reader_version <= $6
      AND coalesce(((SELECT counts FROM by_tenant) ->> tenant)::bigint, 0)
        < coalesce(($4::bigint[])[array_position($3::text[], tenant)], $5)
      AND coalesce(((SELECT counts FROM by_key) ->> concurrency_key)::bigint, 0) < concurrency_limit
      AND NOT EXISTS (SELECT FROM brakes b
                      WHERE b.tenant = s.tenant AND paused AND s.traits @> b.traits)
      AND NOT EXISTS (SELECT FROM inbox WHERE session_id = s.id)
    ORDER BY rank, id LIMIT 1) AS first
  ORDER BY rank, id LIMIT 1)sql";

constexpr char kAdmit[] = R"sql(
  UPDATE sessions SET admitted = true, epoch = epoch + 1, held = true, owner = $2,
    claim_expiry = statement_timestamp() + $3::interval
  WHERE id = (SELECT id FROM sessions
              WHERE id = $1 AND state = 'QUEUED' AND claim_expiry <= statement_timestamp()
              FOR NO KEY UPDATE SKIP LOCKED)
  RETURNING tenant, name, epoch, admitted, lease_token, notice('log', name, tenant),
    (SELECT sealed FROM sealed_secrets WHERE session_id = $1) AS sealed_secrets)sql";

// Locked in the order of their ids, as by every statement that waits for several sessions.
constexpr char kRenew[] = R"sql(
  WITH standing AS (
    SELECT s.id, c.place
    FROM unnest($1::text[], $2::text[], $3::bigint[])
      WITH ORDINALITY AS c (tenant, name, epoch, place)
    JOIN sessions s ON s.tenant = c.tenant AND s.name = c.name AND s.epoch = c.epoch AND s.held
    ORDER BY s.id FOR NO KEY UPDATE OF s
  ), renewed AS (
    UPDATE sessions SET claim_expiry = clock_timestamp() + $4::interval
    WHERE id = ANY (ARRAY(SELECT id FROM standing))
  )
  SELECT place, EXISTS (SELECT FROM inbox WHERE session_id = standing.id) AS has_messages
  FROM standing)sql";

constexpr char kYield[] = R"sql(
  UPDATE sessions SET held = false, owner = '', claim_expiry = '-infinity',
    admitted = admitted AND (leased OR NOT $4)
  WHERE tenant = $1 AND name = $2 AND epoch = $3 AND held
  RETURNING notice('log', name, tenant), notice('queue'))sql";

absl::StatusOr<absl::Duration> ClaimDuration(const google::protobuf::Duration& given) {
  const absl::Duration duration = FromProto(given);
  if (duration <= absl::ZeroDuration() || duration > absl::Hours(24)) {
    return absl::InvalidArgumentError("a claim's duration must be above 0 and at most 24 h");
  }
  return duration;
}

// Walks the queue once. Each admission only tightens the limits, so none lets in an earlier
// session.
class QueueWalk {
 public:
  explicit QueueWalk(const wire::ClaimSessionsRequest& request) : request_(request) {
    for (const auto& [pool, idle] : request.idle_executors()) {
      if (idle <= 0) continue;
      pools_.emplace_back(pool);
      idle_.push_back(idle);
    }
    for (const auto& [tenant, limit] : request.max_running()) {
      tenants_.push_back(tenant);
      limits_.push_back(limit);
    }
  }

  // Moves to the next session that may start, and returns whether there is one.
  absl::StatusOr<bool> Advance(sql::Connection& db) {
    if (pools_.empty()) return false;
    ASSIGN_OR_RETURN(
        const sql::Rows rows,
        db.Query(kFindNext, {pools_, idle_, tenants_, limits_, request_.default_max_running(),
                             request_.reader_version(), rank_, id_}));
    if (rows.empty()) return false;
    rank_ = rows[0].Int("rank");
    id_ = rows[0].Int("id");
    return true;
  }

  int64_t session_id() const { return id_; }

 private:
  const wire::ClaimSessionsRequest& request_;
  sql::Byteas pools_;
  std::vector<int64_t> idle_;
  sql::Texts tenants_;
  std::vector<int64_t> limits_;
  int64_t rank_ = std::numeric_limits<int64_t>::min();
  int64_t id_ = 0;
};

absl::Status AddClaims(const absl::StatusOr<sql::Rows>& rows,
                       wire::ClaimSessionsResponse& response) {
  RETURN_IF_ERROR(rows.status());
  for (const sql::Row& row : *rows) {
    wire::ClaimedSession& claimed = *response.add_sessions();
    *claimed.mutable_claim()->mutable_session() = MakeKey(row.String("tenant"), row.String("name"));
    claimed.mutable_claim()->set_epoch(row.Int("epoch"));
    claimed.set_admitted(row.Bool("admitted"));
    claimed.set_lease_token(row.String("lease_token"));
    claimed.set_sealed_secrets(row.String("sealed_secrets"));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<wire::ClaimSessionsResponse> ClaimSessions(
    sql::Connection& db, const wire::ClaimSessionsRequest& request) {
  ASSIGN_OR_RETURN(const absl::Duration duration, ClaimDuration(request.duration()));
  if (request.limit() < 0) return absl::InvalidArgumentError("the limit is negative");
  const int limit = std::min(request.limit(), kMaxClaimsPerCall);
  wire::ClaimSessionsResponse response;
  const auto take_over = [&] {
    return AddClaims(
        db.Query(kTakeOver, {request.owner(), duration, request.reader_version(), limit}),
        response);
  };
  const auto take_over_and_admit = [&]() -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kAdmission));
    RETURN_IF_ERROR(take_over());
    for (QueueWalk walk(request); response.sessions_size() < limit;) {
      ASSIGN_OR_RETURN(const bool found, walk.Advance(db));
      if (!found) break;
      RETURN_IF_ERROR(
          AddClaims(db.Query(kAdmit, {walk.session_id(), request.owner(), duration}), response));
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool any_may_start, QueueWalk(request).Advance(db));
  RETURN_IF_ERROR(any_may_start ? db.Transact(take_over_and_admit) : take_over());
  return response;
}

absl::StatusOr<wire::RenewClaimsResponse> RenewClaims(sql::Connection& db,
                                                      const wire::RenewClaimsRequest& request) {
  ASSIGN_OR_RETURN(const absl::Duration duration, ClaimDuration(request.duration()));
  sql::Texts tenants;
  sql::Texts names;
  std::vector<int64_t> epochs;
  for (const wire::Claim& claim : request.claims()) {
    RETURN_IF_ERROR(CheckKey(claim.session()));
    tenants.push_back(claim.session().tenant());
    names.push_back(claim.session().name());
    epochs.push_back(claim.epoch());
  }
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kRenew, {tenants, names, epochs, duration}));
  wire::RenewClaimsResponse response;
  std::vector<bool> stands(request.claims_size());
  for (const sql::Row& row : rows) {
    const int index = static_cast<int>(row.Int("place")) - 1;
    stands[index] = true;
    if (row.Bool("has_messages")) *response.add_with_messages() = request.claims(index).session();
  }
  for (int index = 0; index < request.claims_size(); ++index) {
    if (!stands[index]) *response.add_lost() = request.claims(index);
  }
  return response;
}

absl::StatusOr<wire::YieldClaimResponse> YieldClaim(sql::Connection& db,
                                                    const wire::YieldClaimRequest& request) {
  const wire::SessionKey& key = request.claim().session();
  RETURN_IF_ERROR(CheckKey(key));
  RETURN_IF_ERROR(
      db.Execute(kYield, {key.tenant(), key.name(), request.claim().epoch(), request.requeue()}));
  return wire::YieldClaimResponse();
}

}  // namespace steadyhand::recorder
