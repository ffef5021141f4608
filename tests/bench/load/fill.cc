#include <algorithm>
#include <future>
#include <vector>

#include <absl/time/clock.h>

#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/ledger.h"
#include "services/recorder/store/tally.h"
#include "tests/bench/load/load.h"
#include "tests/bench/load/year.h"

namespace steadyhand::bench {
namespace {

using recorder::StoredSession;
using Sessions = std::vector<StoredSession>;

constexpr int64_t kSessionsAtOnce = 50;

// The foreign keys' checks are left out, so that two connections can work independently.
constexpr char kFillSettings[] =
    "SET synchronous_commit = off; SET session_replication_role = replica; "
    "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0";

constexpr char kInsertSession[] = R"sql(
  WITH spec AS (INSERT INTO session_specs (session_id, spec) VALUES ($1, $2))
  INSERT INTO sessions (id, tenant, name, create_time, end_time, summary, state, failure_reason,
    last_sequence, traits, pool, last_hash, min_reader_version, rank, concurrency_key,
    concurrency_limit, due_time)
  OVERRIDING SYSTEM VALUE
  VALUES ($1, $3, $4, $5, nullif($6::timestamptz, 'infinity'), $7, $8, nullif($9, ''), $10, $11,
    'default', repeat('0', 64), 1, 0, '', 1, 'infinity'))sql";

// Interleaved, as those of sessions that run at the same time are.
constexpr char kCopyEvents[] = R"sql(
  INSERT INTO events (session_id, sequence, time, step, kind, hash, body)
  SELECT id, sequence, time, step, kind, hash, body
  FROM (SELECT * FROM events WHERE session_id = (
          SELECT id FROM sessions WHERE tenant = $1 AND name = $2)
        ORDER BY sequence LIMIT 100) AS pattern,
    LATERAL (SELECT id FROM unnest($3::bigint[], $4::bigint[]) AS s (id, length)
             WHERE sequence <= length OFFSET 0) AS copies)sql";

// The row as the last append leaves it, and then the store's own entries for creation and end.
absl::Status StoreAndIndex(sql::Connection& db, const StoredSession& stored) {
  const v1::Session& session = stored.session;
  const v1::SessionSpec& spec = session.spec();
  v1::Session summary = session;
  summary.clear_spec();
  RETURN_IF_ERROR(
      db.Execute(kInsertSession,
                 {stored.id, spec.SerializeAsString(), stored.tenant, session.name(),
                  FromProto(session.create_time()),
                  HasEnded(session) ? FromProto(session.end_time()) : absl::InfiniteFuture(),
                  summary.SerializeAsString(), recorder::EnumText(session.state()),
                  recorder::EnumText(session.result().failure_reason()), session.last_sequence(),
                  recorder::TraitsOf(spec.desktop().pool(), spec.labels())}));
  RETURN_IF_ERROR(recorder::AddToCatalog(db, stored));
  return HasEnded(session) ? recorder::SaveSession(db, stored) : absl::OkStatus();
}

absl::Status TotalAndSeal(sql::Connection& db, const evidence::SigningKey& key,
                          const StoredSession& stored) {
  if (!HasEnded(stored.session)) return absl::OkStatus();
  RETURN_IF_ERROR(recorder::AddToTotals(db, stored));
  v1::LedgerEntry entry;
  entry.set_session(stored.session.name());
  entry.mutable_session_sealed()->set_last_sequence(stored.session.last_sequence());
  entry.mutable_session_sealed()->set_last_hash(std::string(64, '0'));
  entry.mutable_session_sealed()->set_state(stored.session.state());
  return recorder::AddToLedger(db, recorder::Author::Recorder(key, kTenant), entry).status();
}

absl::Status CopyEvents(sql::Connection& db, const std::string& pattern, const Sessions& sessions) {
  std::vector<int64_t> ids;
  std::vector<int64_t> lengths;
  for (const StoredSession& stored : sessions) {
    ids.push_back(stored.id);
    lengths.push_back(stored.session.last_sequence());
  }
  return db.Execute(kCopyEvents, {std::string(kTenant), pattern, ids, lengths});
}

struct Year {
  // Gives `work` all the sessions, some in each transaction, on a connection of its own.
  absl::Status Walk(absl::FunctionRef<absl::Status(sql::Connection&, const Sessions&)> work) const {
    sql::Watchdog watchdog;
    ASSIGN_OR_RETURN(const auto db, sql::Connection::Open(url, watchdog));
    RETURN_IF_ERROR(db->RunScript(kFillSettings));
    for (int64_t first = 0; first < count; first += kSessionsAtOnce) {
      Sessions sessions;
      for (int64_t index = first; index < std::min(first + kSessionsAtOnce, count); ++index) {
        sessions.push_back({.id = first_id + index,
                            .tenant = kTenant,
                            .session = SessionOfTheYear(index, count, now)});
      }
      db->SetTimeout(absl::Minutes(5));
      RETURN_IF_ERROR(db->Transact([&] { return work(*db, sessions); }));
    }
    return absl::OkStatus();
  }

  std::string url;
  int64_t first_id;
  int64_t count;
  absl::Time now;
};

absl::StatusOr<int64_t> ReserveIds(const std::string& url, int64_t count) {
  sql::Watchdog watchdog;
  ASSIGN_OR_RETURN(const auto db, sql::Connection::Open(url, watchdog));
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db->Query("SELECT setval('sessions_id_seq', max(id) + $1) AS last FROM sessions", {count}));
  return rows.at(0).Int("last") - count + 1;
}

}  // namespace

absl::Status FillHistory(const std::string& url, const std::string& pattern, int64_t sessions) {
  ASSIGN_OR_RETURN(const evidence::SigningKey key, evidence::SigningKey::Generate());
  ASSIGN_OR_RETURN(const int64_t first_id, ReserveIds(url, sessions));
  const Year year{url, first_id, sessions, absl::Now()};
  std::future<absl::Status> indexed = std::async(std::launch::async, [&] {
    return year.Walk([](sql::Connection& db, const Sessions& some) {
      for (const StoredSession& stored : some) RETURN_IF_ERROR(StoreAndIndex(db, stored));
      return absl::OkStatus();
    });
  });
  RETURN_IF_ERROR(year.Walk([&](sql::Connection& db, const Sessions& some) {
    for (const StoredSession& stored : some) RETURN_IF_ERROR(TotalAndSeal(db, key, stored));
    return CopyEvents(db, pattern, some);
  }));
  return indexed.get();
}

}  // namespace steadyhand::bench
