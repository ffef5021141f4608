// A recorder as a later release might have it: the same, with one more migration. It takes the
// arguments `--listen ADDRESS --journal-listen ADDRESS`, in that order.
#include <cstdlib>
#include <iostream>

#include "services/lib/base/wait.h"
#include "services/recorder/serve.h"

namespace {

constexpr char kNextMigration[] = R"sql(
  DO $$ DECLARE existing text; BEGIN
    FOR existing IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP
      EXECUTE format('ALTER TABLE %I ADD COLUMN added bigint NOT NULL DEFAULT 0', existing);
    END LOOP;
  END $$;
  CREATE TABLE remarks (session_id bigint PRIMARY KEY REFERENCES sessions ON DELETE CASCADE))sql";

}  // namespace

int main(int argc, char** argv) {
  const char* url = std::getenv("STEADYHAND_DATABASE_URL");
  if (argc < 5 || url == nullptr) {
    std::cerr << "next-recorder needs both addresses, and STEADYHAND_DATABASE_URL\n";
    return 2;
  }
  steadyhand::recorder::Options options{
      .listen = argv[2], .journal_listen = argv[4], .database_url = url};
  options.migrations.emplace_back(kNextMigration);
  steadyhand::BlockShutdownSignals();
  const absl::Status status = steadyhand::recorder::Serve(options);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
