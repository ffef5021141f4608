#include "services/recorder/custody/deletion.h"

#include "services/lib/base/status.h"
#include "services/lib/session/deletion.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/summary.h"
#include "services/recorder/custody/retention.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/requests.h"
#include "services/recorder/store/tally.h"

namespace steadyhand::recorder {
namespace {

// Of the tenant $1, or if that is empty of one that is picked at random, so that each gets turns.
// The conditions are those of the catalog's two indexes.
constexpr char kFindExpired[] = R"sql(
  SELECT r.tenant, whole, (SELECT name FROM sessions WHERE id = session_id)
  FROM (SELECT * FROM retention WHERE NOT legal_hold AND $1::text IN ('', tenant)
        ORDER BY random()) AS r, LATERAL (
    (SELECT session_id, true AS whole FROM catalog c
     WHERE c.tenant = r.tenant AND end_time <= now() - r.events
       AND NOT in_doubt AND NOT c.legal_hold ORDER BY end_time LIMIT $2)
    UNION ALL
    (SELECT session_id, false FROM catalog c
     WHERE c.tenant = r.tenant AND end_time <= now() - r.images
       AND end_time > coalesce(now() - r.events, '-infinity')
       AND NOT in_doubt AND NOT c.legal_hold AND NOT images_expired ORDER BY end_time LIMIT $2)
  ) AS due LIMIT $2)sql";
constexpr int kExpiriesAtOnce = 8;

// The row stays, under a name that no call accepts, until its events are gone. So does the id of
// the request that created it, for good: a late repeat must not do the work again.
constexpr char kWithdraw[] = R"sql(
  WITH renamed AS (
    UPDATE sessions SET name = 'deleted/' || id, summary = '', notes = '', traits = '{}'
    WHERE id = $1
  ), spec AS (DELETE FROM session_specs WHERE session_id = $1),
  hooks AS (DELETE FROM webhooks WHERE session_id = $1),
  undelivered AS (DELETE FROM deliveries WHERE session_id = $1),
  asked AS MATERIALIZED (
    SELECT tenant, request_id, creates FROM requests WHERE session_name = $3
  ), later AS (
    DELETE FROM requests WHERE tenant = $2
      AND request_id = ANY (ARRAY(SELECT request_id FROM asked WHERE tenant = $2 AND NOT creates))
  )
  UPDATE requests SET answer = $4 WHERE tenant = $2
    AND request_id = ANY (ARRAY(SELECT request_id FROM asked WHERE tenant = $2 AND creates)))sql";

constexpr char kOrderPurge[] = R"sql(
  INSERT INTO purges (session_id, only_images) VALUES ($1, $2)
  ON CONFLICT (session_id) DO UPDATE SET only_images = $2)sql";

absl::Status Withdraw(sql::Connection& db, const Author& author, const StoredSession& stored,
                      const v1::SessionDeleted& cause) {
  const std::string& name = stored.session.name();
  v1::RequestAnswer remnant;
  remnant.mutable_create_session()->set_name(name);
  RETURN_IF_ERROR(RemoveFromTotals(db, stored));
  RETURN_IF_ERROR(RemoveFromCatalog(db, stored));
  // First, so that the next statement sees the answer of a request that still had the row.
  RETURN_IF_ERROR(db.Execute("SELECT FROM sessions WHERE id = $1 FOR UPDATE", {stored.id}));
  RETURN_IF_ERROR(db.Execute(kOrderPurge, {stored.id, false}));
  RETURN_IF_ERROR(
      db.Execute(kWithdraw, {stored.id, stored.tenant, name, remnant.SerializeAsString()}));
  v1::LedgerEntry entry;
  entry.set_session(name);
  *entry.mutable_session_deleted() = cause;
  return AddToLedger(db, author, entry).status();
}

absl::Status WithdrawImages(sql::Connection& db, const Author& author, StoredSession& stored) {
  stored.session.set_images_expired(true);
  RETURN_IF_ERROR(db.Execute(kOrderPurge, {stored.id, true}));
  RETURN_IF_ERROR(SaveSession(db, stored));
  v1::LedgerEntry entry;
  entry.set_session(stored.session.name());
  entry.mutable_images_expired();
  return AddToLedger(db, author, entry).status();
}

absl::Status ExpireSomeOf(sql::Connection& db, const Author& author) {
  // Under the lock, what is found stays due: no hold or longer retention can come between.
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, author.tenant));
  ASSIGN_OR_RETURN(const sql::Rows due, db.Query(kFindExpired, {author.tenant, kExpiriesAtOnce}));
  v1::SessionDeleted cause;
  cause.set_expired(true);
  for (const sql::Row& row : due) {
    ASSIGN_OR_RETURN(StoredSession stored,
                     OpenSession(db, MakeKey(author.tenant, row.String("name"))));
    RETURN_IF_ERROR(row.Bool("whole") ? Withdraw(db, author, stored, cause)
                                      : WithdrawImages(db, author, stored));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::DeleteSessionResponse> DeleteSession(sql::Connection& db, const Author& author,
                                                        const v1::DeleteSessionRequest& request) {
  RETURN_IF_ERROR(CheckRemark("reason", request.reason()));
  const auto remove = [&](v1::RequestAnswer& answer) -> absl::Status {
    answer.mutable_delete_session();
    ASSIGN_OR_RETURN(const StoredSession stored,
                     OpenSession(db, MakeKey(author.tenant, request.name())));
    ASSIGN_OR_RETURN(const v1::Retention retention, ReadRetention(db, author.tenant));
    RETURN_IF_ERROR(CheckDeletable(stored.session, retention));
    v1::SessionDeleted cause;
    cause.set_reason(request.reason());
    return Withdraw(db, author, stored, cause);
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, remove));
  return answer.delete_session();
}

absl::StatusOr<bool> ExpireSome(sql::Connection& db, const evidence::SigningKey& key) {
  ASSIGN_OR_RETURN(const sql::Rows due, db.Query(kFindExpired, {std::string(), 1}));
  if (due.empty()) return false;
  const Author author = Author::Recorder(key, due[0].String("tenant"));
  RETURN_IF_ERROR(db.Transact([&] { return ExpireSomeOf(db, author); }));
  return true;
}

}  // namespace steadyhand::recorder
