#include "services/recorder/store/schema.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/recorder/sql/settings.h"
#include "services/recorder/store/locks.h"

namespace steadyhand::recorder {

std::string_view Migration1();
std::string_view Migration2();
std::string_view Migration3();
std::string_view Migration4();
std::string_view Migration5();
std::string_view Migration6();

namespace {

constexpr absl::Duration kMigrationTimeout = absl::Hours(1);

// Other programs have a table of that name too.
constexpr char kSurvey[] = R"sql(
  SELECT current_setting('server_encoding') AS encoding, EXISTS (
    SELECT FROM pg_attribute
    WHERE attrelid = to_regclass('schema_migrations') AND attname = 'apply_time') AS begun)sql";

constexpr char kBeginSchema[] = R"sql(
  CREATE TABLE schema_migrations (
    version bigint PRIMARY KEY,
    apply_time timestamptz NOT NULL DEFAULT now()))sql";

absl::StatusOr<int64_t> StoredVersion(sql::Connection& db) {
  ASSIGN_OR_RETURN(const sql::Rows survey, db.Query(kSurvey));
  // Under the second, PostgreSQL stores what it is given.
  if (const std::string& encoding = survey[0].String("encoding");
      encoding != "UTF8" && encoding != "SQL_ASCII") {
    return absl::FailedPreconditionError(absl::StrCat(
        "the database has the encoding ", encoding,
        ", which cannot hold every text. Nothing was changed. Create one with ENCODING 'UTF8'"));
  }
  if (!survey[0].Bool("begun")) {
    RETURN_IF_ERROR(Annotate(db.RunScript(kBeginSchema),
                             "the recorder needs an empty schema, first on its search_path, in "
                             "which its role may create tables"));
  }
  ASSIGN_OR_RETURN(const sql::Rows newest,
                   db.Query("SELECT max(version) AS version FROM schema_migrations"));
  return newest[0].Int("version");
}

absl::Status ApplyMigration(sql::Connection& db, int64_t version, std::string_view script) {
  db.SetTimeout(kMigrationTimeout);
  RETURN_IF_ERROR(db.RunScript("SET LOCAL statement_timeout = 0; SET LOCAL enable_seqscan = on"));
  RETURN_IF_ERROR(db.RunScript(std::string(script)));
  return db.Execute("INSERT INTO schema_migrations (version) VALUES ($1)", {version});
}

}  // namespace

// A released migration never changes.
Migrations BuiltInMigrations() {
  return {Migration1(), Migration2(), Migration3(), Migration4(), Migration5(), Migration6()};
}

absl::Status Migrate(sql::Connection& db, const Migrations& migrations) {
  const int64_t newest = std::ssize(migrations);
  db.SetTimeout(sql::kWorkTimeout);
  return db.Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kMigration));
    ASSIGN_OR_RETURN(const int64_t stored, StoredVersion(db));
    if (stored > newest) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the database has schema version ", stored, ", and this recorder knows only up to ",
          newest, ". Nothing was changed. Run a newer recorder"));
    }
    for (int64_t version = stored + 1; version <= newest; ++version) {
      RETURN_IF_ERROR(Annotate(ApplyMigration(db, version, migrations[version - 1]),
                               absl::StrCat("migration ", version)));
    }
    return absl::OkStatus();
  });
}

}  // namespace steadyhand::recorder
