#include "services/recorder/store/schema.h"

#include <array>
#include <string_view>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/store/locks.h"

namespace steadyhand::recorder {

std::string_view Migration1();
std::string_view Migration2();
std::string_view Migration3();

namespace {

// A released migration never changes.
constexpr std::array kMigrations = {Migration1, Migration2, Migration3};
constexpr int64_t kNewestVersion = kMigrations.size();
constexpr absl::Duration kMigrationTimeout = absl::Hours(1);

absl::StatusOr<int64_t> StoredVersion(sql::Connection& db) {
  ASSIGN_OR_RETURN(const sql::Rows table,
                   db.Query("SELECT to_regclass('schema_migrations') IS NOT NULL AS present"));
  if (!table[0].Bool("present")) {
    RETURN_IF_ERROR(db.RunScript(R"sql(
      CREATE TABLE schema_migrations (
        version bigint PRIMARY KEY,
        apply_time timestamptz NOT NULL DEFAULT now()))sql"));
  }
  ASSIGN_OR_RETURN(const sql::Rows newest,
                   db.Query("SELECT max(version) AS version FROM schema_migrations"));
  return newest[0].Int("version");
}

absl::Status ApplyMigration(sql::Connection& db, int64_t version) {
  db.SetTimeout(kMigrationTimeout);
  RETURN_IF_ERROR(db.RunScript("SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on"));
  RETURN_IF_ERROR(db.RunScript(std::string(kMigrations.at(version - 1)())));
  return db.Execute("INSERT INTO schema_migrations (version) VALUES ($1)", {version});
}

}  // namespace

absl::Status Migrate(sql::Connection& db) {
  db.SetTimeout(sql::kWorkTimeout);
  return db.Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kMigration));
    ASSIGN_OR_RETURN(const int64_t stored, StoredVersion(db));
    if (stored > kNewestVersion) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database has schema version ", stored, ", and this recorder knows only up to ",
          kNewestVersion, ". Nothing was changed. Run a newer recorder"));
    }
    for (int64_t version = stored + 1; version <= kNewestVersion; ++version) {
      RETURN_IF_ERROR(Annotate(ApplyMigration(db, version), absl::StrCat("migration ", version)));
    }
    return absl::OkStatus();
  });
}

}  // namespace steadyhand::recorder
