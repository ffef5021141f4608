#include "services/recorder/store/queue.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/business_keys.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/deliveries.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/new_event.h"
#include "services/recorder/store/retries.h"
#include "services/recorder/store/routines.h"
#include "services/recorder/store/uploads.h"

namespace steadyhand::recorder {
namespace {

constexpr absl::Duration kFullQueueRetryDelay = absl::Seconds(5);

constexpr char kCountTenant[] = R"sql(
  SELECT pool, count(*) FROM sessions
  WHERE end_time IS NULL AND state = 'QUEUED' AND tenant = $1 GROUP BY pool)sql";

constexpr char kCountAll[] = R"sql(
  SELECT pool, count(*) FROM sessions
  WHERE end_time IS NULL AND state = 'QUEUED' GROUP BY pool)sql";

// The conditions are those of admission in claims.cc. One statement, so that a session that is
// being admitted counts once.
constexpr char kCountDemand[] = R"sql(
  WITH running AS MATERIALIZED (
    SELECT tenant, pool, concurrency_key FROM sessions WHERE admitted
  ), unbraked AS (
    SELECT pool, tenant, concurrency_key, concurrency_limit, count(*) FROM sessions s
    WHERE NOT admitted AND end_time IS NULL AND due_time > statement_timestamp()
      AND NOT EXISTS (SELECT FROM brakes b
                      WHERE b.tenant = s.tenant AND paused AND s.traits @> b.traits)
      AND NOT EXISTS (SELECT FROM inbox WHERE session_id = s.id)
    GROUP BY 1, 2, 3, 4
  ), within_keys AS (
    SELECT pool, tenant,
      CASE WHEN concurrency_key = '' THEN sum(count)
           ELSE least(sum(count), max(concurrency_limit - coalesce(taken, 0))) END AS count
    FROM unbraked LEFT JOIN (SELECT concurrency_key, count(*) AS taken FROM running
                             WHERE concurrency_key <> '' GROUP BY 1) AS k USING (concurrency_key)
    WHERE concurrency_limit > coalesce(taken, 0)
    GROUP BY pool, tenant, concurrency_key
  ), within_tenants AS (
    SELECT pool, tenant, least(sum(count), greatest(0,
      coalesce(($3::bigint[])[array_position($2::text[], tenant)], $4)
        - (SELECT count(*) FROM running WHERE tenant = w.tenant))) AS count
    FROM within_keys w GROUP BY pool, tenant
  )
  SELECT pool, sum(admitted)::bigint AS admitted, sum(startable)::bigint AS startable
  FROM (SELECT pool, tenant, 1 AS admitted, 0 AS startable FROM running
        UNION ALL SELECT pool, tenant, 0, count FROM within_tenants) AS counted
  WHERE $1::text IN ('', tenant) GROUP BY pool)sql";

constexpr char kInsert[] = R"sql(
  WITH session AS (
    INSERT INTO sessions (tenant, name, create_time, pool, traits, summary, last_hash,
                          min_reader_version, rank, concurrency_key, concurrency_limit, due_time)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
    ON CONFLICT DO NOTHING RETURNING id
  ), spec AS (
    INSERT INTO session_specs (session_id, spec) SELECT id, $13 FROM session
  ), event AS (
    INSERT INTO events (session_id, sequence, time, step, kind, hash, body)
    SELECT id, 1, $3, 0, 'session_created', decode($7, 'hex'), $14 FROM session
  )
  SELECT id, notice('queue') FROM session)sql";

constexpr char kKeepSecrets[] = R"sql(
  INSERT INTO sealed_secrets (session_id, sealed)
  SELECT id, $3 FROM sessions WHERE tenant = $1 AND name = $2)sql";

absl::StatusOr<NewEvent> ParseFirstEvent(const std::string& bytes) {
  ASSIGN_OR_RETURN(NewEvent first, NewEvent::Parse(bytes));
  if (first.event.sequence() != 1 || first.event.epoch() != 0 ||
      !first.event.previous_hash().empty()) {
    return absl::InvalidArgumentError(
        "a session's first event has sequence 1, epoch 0 and no previous hash");
  }
  return first;
}

absl::Status CheckRoom(sql::Connection& db, const std::string& tenant, int64_t max_queued) {
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, tenant));
  ASSIGN_OR_RETURN(const sql::Rows pools, db.Query(kCountTenant, {tenant}));
  int64_t queued = 0;
  for (const sql::Row& pool : pools) queued += pool.Int("count");
  if (queued < max_queued) return absl::OkStatus();
  const absl::Status full = absl::ResourceExhaustedError(absl::StrCat(
      "the queue is full: the limit is ", max_queued, " waiting sessions. Nothing was created"));
  return WithRetryDelay(WithReason(full, reasons::kQueueFull), kFullQueueRetryDelay);
}

// Returns its id.
absl::StatusOr<int64_t> Insert(sql::Connection& db, const std::string& tenant,
                               const NewEvent& first, v1::Session summary) {
  summary.clear_spec();
  const v1::SessionSpec& spec = first.event.session_created().spec();
  const v1::QueueSettings& queue = spec.queue();
  const absl::Time created = FromProto(summary.create_time());
  const absl::Time due =
      queue.has_max_wait() ? created + FromProto(queue.max_wait()) : absl::InfiniteFuture();
  // clang-format off
  ASSIGN_OR_RETURN(const sql::Rows inserted, db.Query(kInsert, {
      /* 1 */ tenant, summary.name(), created, spec.desktop().pool(),
      /* 5 */ TraitsOf(spec.desktop().pool(), spec.labels()), summary.SerializeAsString(),
      /* 7 */ first.hash, first.event.min_reader_version(), -int64_t{queue.priority()},
      /* 10 */ queue.concurrency_key().empty() ? "" : DigestOf({tenant, queue.concurrency_key()}),
      /* 11 */ std::max(queue.concurrency_limit(), 1),
      /* 12 */ due,
      /* 13 */ spec.SerializeAsString(), std::string(first.bytes)}));
  // clang-format on
  if (inserted.empty()) return absl::AlreadyExistsError(summary.name() + " exists already");
  return inserted[0].Int("id");
}

absl::Status AddDemand(sql::Connection& db, const wire::CountQueuedRequest& request,
                       wire::CountQueuedResponse& response) {
  sql::Texts tenants;
  std::vector<int64_t> limits;
  for (const auto& [tenant, limit] : request.max_running()) {
    tenants.push_back(tenant);
    limits.push_back(limit);
  }
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kCountDemand, {request.tenant(), tenants, limits,
                                                                 request.default_max_running()}));
  for (const sql::Row& row : rows) {
    (*response.mutable_admitted())[row.String("pool")] = row.Int("admitted");
    (*response.mutable_startable())[row.String("pool")] = row.Int("startable");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Session> Enqueue(sql::Connection& db, const std::string& tenant,
                                    const wire::NewSession& request) {
  ASSIGN_OR_RETURN(const NewEvent first, ParseFirstEvent(request.first_event()));
  v1::Session session;
  Apply(session, first.event);
  RETURN_IF_ERROR(CheckRoom(db, tenant, request.max_queued()));
  RETURN_IF_ERROR(LinkRetry(db, tenant, session));
  ASSIGN_OR_RETURN(const int64_t id, Insert(db, tenant, first, session));
  RETURN_IF_ERROR(AddToCatalog(db, {.id = id, .tenant = tenant, .session = session}));
  RETURN_IF_ERROR(KeepInputs(db, tenant, session));
  RETURN_IF_ERROR(KeepRoutineFrames(db, tenant, id, first.event.session_created()));
  RETURN_IF_ERROR(KeepWebhooks(db, tenant, session));
  RETURN_IF_ERROR(SettleBusinessKey(db, tenant, session));
  if (!request.sealed_secrets().empty()) {
    RETURN_IF_ERROR(db.Execute(kKeepSecrets, {tenant, session.name(), request.sealed_secrets()}));
  }
  return session;
}

absl::StatusOr<wire::CountQueuedResponse> CountQueued(sql::Connection& db,
                                                      const wire::CountQueuedRequest& request) {
  ASSIGN_OR_RETURN(const sql::Rows rows, request.tenant().empty()
                                             ? db.Query(kCountAll)
                                             : db.Query(kCountTenant, {request.tenant()}));
  wire::CountQueuedResponse response;
  for (const sql::Row& row : rows)
    (*response.mutable_queued())[row.String("pool")] = row.Int("count");
  if (request.default_max_running() > 0) RETURN_IF_ERROR(AddDemand(db, request, response));
  return response;
}

}  // namespace steadyhand::recorder
