#include "services/local/postgres/postgres.h"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "services/lib/process/port.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class LocalPostgresTest : public ::testing::Test {
 protected:
  local::Postgres Prepare() {
    return Must(local::Postgres::Prepare({.folder = folder_, .fsync = false}));
  }

  process::Child Start(const local::Postgres& postgres) {
    process::Child server = Must(process::Child::Start(postgres.ServerCommand(port_)));
    Must(local::AwaitPostgres(port_, absl::Seconds(60)));
    return server;
  }

  static std::string Sql(const local::Postgres& postgres, const std::string& url,
                         const std::string& sql) {
    return Must(process::Run({.arguments = {postgres.Program("psql"), "-XAtqw", "-c", sql, url}},
                             absl::Seconds(60)))
        .output;
  }

  TempDir temp_;
  const fs::path folder_ = temp_.path() / "it's private" / "postgres";
  const int port_ = Must(process::FreePort());
};

TEST_F(LocalPostgresTest, KeepsItsDataUnderAClosedFolderThroughAnInterruptionAndAKill) {
  fs::create_directories(folder_ / "server");
  chmod(folder_.parent_path().c_str(), 0700);
  Prepare();
  // What a set-up leaves when it is cut short.
  fs::rename(folder_ / "server/data", folder_ / "server/draft");

  const local::Postgres first = Prepare();
  process::Child server = Start(first);
  EXPECT_EQ(Sql(first, first.Url(port_), "CREATE TABLE kept AS SELECT 42"), "");
  // Not yet reaped, so the number in its pid file still names a process.
  server.Signal(SIGKILL);
  ASSERT_TRUE(process::AwaitReadable(server.exit_fd(), absl::Seconds(30)));

  const local::Postgres second = Prepare();
  process::Child restarted = Start(second);
  EXPECT_EQ(Sql(second, first.Url(port_), "TABLE kept"), "42\n");
  EXPECT_THAT(
      Sql(second, "postgresql://steadyhand:wrong@127.0.0.1:" + std::to_string(port_), "SELECT 1"),
      HasSubstr("password authentication failed"));
  EXPECT_EQ(restarted.Stop(local::Postgres::kStopSignal, absl::Seconds(60)), 0);
  EXPECT_EQ(fs::status(folder_.parent_path()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder_ / "password").permissions(), fs::perms{0600});
}

TEST_F(LocalPostgresTest, NamesTheVersionThatItsDataNeeds) {
  fs::create_directories(folder_ / "server/data");
  std::ofstream(folder_ / "server/data/PG_VERSION") << "7\n";
  EXPECT_THAT(local::Postgres::Prepare({.folder = folder_}),
              IsError(absl::StatusCode::kFailedPrecondition, "PostgreSQL 7"));
}

TEST_F(LocalPostgresTest, StopsWaitingForAServerThatNeverComes) {
  EXPECT_THAT(local::AwaitPostgres(port_, absl::Milliseconds(30)),
              IsError(absl::StatusCode::kDeadlineExceeded, "not ready"));
}

}  // namespace
}  // namespace steadyhand::testing
