#include <csignal>
#include <set>

#include "services/lib/base/files.h"
#include "services/local/stack/desktop_user.h"
#include "services/local/stack/environment.h"
#include "services/local/stack/folder.h"
#include "services/local/stack/log_file.h"
#include "services/local/stack/supervised.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::local {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using testing::IsError;
using testing::Must;
using ::testing::Pair;

TEST(SupervisionTest, AFailedStartIsReportedWithTheEndOfItsLog) {
  const testing::TempDir dir;
  const auto program = Must(Supervised::Start(
      {.name = "planner-0",
       .command = {.arguments = {"sh", "-c", "seq 100000; echo no such pool >&2; exit 2"}},
       .is_ready = [] { return false; },
       .pid_file = dir.path() / "pid",
       .log_file = dir.path() / "log"}));
  const absl::Status status = program->AwaitReady({});
  EXPECT_THAT(status, IsError(absl::StatusCode::kInvalidArgument, "planner-0 did not start"));
  EXPECT_THAT(std::string(status.message()), ::testing::EndsWith("\n100000\nno such pool"));
}

TEST(SupervisionTest, AFrozenProgramIsStillAskedToStop) {
  const testing::TempDir dir;
  const fs::path log = dir.path() / "log";
  auto program = Must(Supervised::Start(
      {.command =
           {.arguments = {"sh", "-c",
                          "trap 'echo bye; exit' TERM; echo hi; while :; do sleep 0.05; done"}},
       .is_ready = [&] { return Must(ReadFile(log)) == "hi\n"; },
       .pid_file = dir.path() / "pid",
       .log_file = log}));
  Must(program->AwaitReady({}));
  kill(std::stoi(Must(ReadFile(dir.path() / "pid"))), SIGSTOP);
  program.reset();
  EXPECT_EQ(Must(ReadFile(log)), "hi\nbye\n");
  EXPECT_FALSE(fs::exists(dir.path() / "pid"));
}

TEST(SupervisionTest, ALogKeepsItsNewestPartWithinItsBound) {
  const testing::TempDir dir;
  LogFile log = Must(LogFile::Open(dir.path() / "log"));
  for (int i = 0; i < 4; ++i) log.Append(std::string(LogFile::kMaxBytes / 2 + 1, 'x'));
  log.Append("newest");
  EXPECT_THAT(Must(ReadFile(dir.path() / "log", LogFile::kMaxBytes)),
              ::testing::EndsWith("newest"));
  EXPECT_LE(fs::file_size(dir.path() / "log.1"), LogFile::kMaxBytes);
}

TEST(SupervisionTest, AFolderServesOneStackAndForgetsAKilledOne) {
  const testing::TempDir dir;
  const Folder folder(dir.path());
  UniqueFd claim = Must(folder.Claim());
  Must(folder.Publish({.planner = "a:1,b:2", .recorder = "c:3"}));
  EXPECT_THAT(folder.Claim(), IsError(absl::StatusCode::kAlreadyExists, "already running"));
  EXPECT_EQ(Must(folder.FindEndpoints()).planner, "a:1,b:2");
  claim.Reset();
  EXPECT_THAT(folder.FindEndpoints(), IsError(absl::StatusCode::kUnavailable, "no stack"));
  claim = Must(folder.Claim());
  EXPECT_FALSE(fs::exists(folder.env_file()));
}

TEST(SupervisionTest, OnlyPlannersGetKeysAndAStandInNeverGetsTheRealOne) {
  const process::Environment inherited = {{"ANTHROPIC_API_KEY", "real"},
                                          {"CLOUD_SECRET", "s"},
                                          {"PATH", "/bin"},
                                          {kDatabaseUrlVariable, "url"}};
  const process::Environment extra = {{"ANTHROPIC_BASE_URL", "stand-in"}, {"EXTRA", "1"}};
  EXPECT_THAT(KeylessEnvironment(inherited, extra),
              ElementsAre(Pair("EXTRA", "1"), Pair("PATH", "/bin")));
  EXPECT_EQ(PlannerEnvironment(inherited, {}).at("ANTHROPIC_API_KEY"), "real");
  EXPECT_THAT(PlannerEnvironment(inherited, extra),
              ElementsAre(Pair("ANTHROPIC_BASE_URL", "stand-in"), Pair("CLOUD_SECRET", "s"),
                          Pair("EXTRA", "1"), Pair("PATH", "/bin")));
}

TEST(SupervisionTest, NoTwoDesktopsGetTheSameUser) {
  std::vector<DesktopUser> users;
  std::set<uid_t> ids;
  for (int i = 0; i < 100; ++i) ids.insert(users.emplace_back(Must(DesktopUser::Reserve())).id());
  EXPECT_EQ(ids.size(), 100);
}

}  // namespace
}  // namespace steadyhand::local
