#include <absl/strings/str_cat.h>

#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {
namespace {

constexpr char kFillHistory[] = R"sql(
  INSERT INTO sessions (tenant, name, create_time, end_time, state, pool, traits, summary,
    last_hash, min_reader_version, rank, concurrency_key, concurrency_limit, due_time)
  SELECT tenant, 'sessions/' || md5(n::text), create_time - n * interval '1s', end_time, state,
    pool, traits, summary, last_hash, 1, 0, concurrency_key, 1, now()
  FROM (SELECT * FROM sessions LIMIT 1) AS model, generate_series(1, 30000) AS n)sql";

class GrowthTest : public RecorderTest {
 protected:
  // Makes every kind of call that touches sessions, often enough for PostgreSQL to keep the plans.
  void RunSessions() {
    for (int i = 0; i < 8; ++i) {
      const std::string id = absl::StrCat("s", logs_.size());
      CreateAndClaim(id, "queue { concurrency_key: 'erp' } labels { key: 'a' value: 'b' }");
      Append(id, {kLeased});
      auto renewal = Text<wire::RenewClaimsRequest>("duration { seconds: 600 }");
      *renewal.add_claims() = logs_[id].claim;
      Must(recorder_.Call(&Journal::RenewClaims, renewal));
      Must(recorder_.Call(&Journal::CountQueued, wire::CountQueuedRequest()));
      Must(recorder_.Call(&History::ListSessions, Text<v1::ListSessionsRequest>("page_size: 2")));
      Yield(id);
      Cancel(id);
      Must(Submit("cancel_sessions { selector { pool: 'main' } }"));
      Claim();
      Inbox(id);
      ReadLog(id);
      Append(id, {kFailed});
    }
  }

  // Of the sessions table and its indexes, since the last call. A connection reports as it ends.
  int64_t PagesTouched() {
    const auto db = Connect();
    Must(
        db->RunScript("SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity "
                      "WHERE application_name = 'steadyhand-recorder'"));
    const sql::Rows rows = Must(
        db->Query("SELECT heap_blks_read + heap_blks_hit + idx_blks_read + idx_blks_hit AS pages "
                  "FROM pg_statio_user_tables WHERE relname = 'sessions'"));
    Must(db->RunScript("SELECT pg_stat_reset()"));
    return rows.at(0).Int("pages");
  }
};

TEST_F(GrowthTest, ACallCostsAboutTheSameAfterTheHistoryHasGrown) {
  Must(Submit("pause_queue { after_failures: 1000 }"));
  // Without fresh statistics, as when the history grows faster than they are gathered.
  Must(Connect()->RunScript("ALTER TABLE sessions SET (autovacuum_enabled = off)"));
  RunSessions();
  RunSessions();
  const int64_t small = PagesTouched();

  RunSessions();
  // This connection's own pages are left out of the count.
  Must(Connect()->RunScript(absl::StrCat("SET track_counts = off;", kFillHistory)));
  RunSessions();
  EXPECT_LT(PagesTouched(), 2 * small);

  Must(Connect()->RunScript("SET track_counts = off; ANALYZE"));
  RunSessions();
  RunSessions();
  EXPECT_LT(PagesTouched(), 3 * small);
}

}  // namespace
}  // namespace steadyhand::testing
