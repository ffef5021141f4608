#include <algorithm>
#include <fstream>
#include <list>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/util/json_util.h>

#include "services/lib/base/files.h"
#include "steadyhand/v1/session.pb.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"
#include "tests/support_model/stand_in.h"
#include "tests/unit/cli/command_line.h"

// The command line with the whole local stack behind it.
namespace steadyhand::cli {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using testing::CommandLine;
using testing::Eventually;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;
using ::testing::Not;

constexpr char kScript[] = R"(
conversations:
  - match: endless
    turns:
      - {text: Waiting now., calls: [{name: wait, input: {duration: 200}}]}
  - turns:
      - {text: Looking., calls: [screenshot]}
      - {text: All done.}
)";

v1::Session ParseSession(const std::string& json) {
  v1::Session session;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &session).ok()) << json;
  return session;
}

bool IsAlive(pid_t pid) {
  const auto stat = ReadFile(absl::StrCat("/proc/", pid, "/stat"));
  return stat.ok() && !absl::StrContains(*stat, ") Z ");
}

void AddWithDescendants(pid_t pid, std::vector<pid_t>& pids) {
  pids.push_back(pid);
  std::error_code ignored;
  for (const fs::path& task :
       fs::directory_iterator(absl::StrCat("/proc/", pid, "/task"), ignored)) {
    std::ifstream children(task / "children");
    for (pid_t child = 0; children >> child;) AddWithDescendants(child, pids);
  }
}

class LocalRunTest : public ::testing::Test {
 protected:
  CommandLine& Start(std::vector<std::string> arguments) {
    return commands_.emplace_front(home_.path(), std::move(arguments),
                                   process::Environment{{"ANTHROPIC_BASE_URL", model_.url()},
                                                        {"ANTHROPIC_API_KEY", model_.api_key()}});
  }

  // Returns its standard output.
  std::string Finish(std::vector<std::string> arguments, int exit_code = 0) {
    CommandLine& command = Start(std::move(arguments));
    EXPECT_EQ(command.Wait(), exit_code) << command.Output() << command.Errors();
    return command.Output();
  }

  CommandLine& Up() {
    CommandLine& up = Start({"up", "--dir", "stack"});
    up.AwaitOutput("ready");
    return up;
  }

  // 0 while there is none.
  pid_t PidOf(const std::string& name, const std::string& dir = "stack") const {
    return std::stoi(ReadFile(home_.path() / dir / "run" / (name + ".pid")).value_or("0"));
  }

  std::vector<pid_t> ProcessesOf(const std::string& dir) const {
    std::vector<pid_t> pids;
    for (const char* name : {"postgres", "recorder", "planner-0", "executor-0", "gateway"}) {
      EXPECT_TRUE(IsAlive(PidOf(name, dir))) << name;
      AddWithDescendants(PidOf(name, dir), pids);
    }
    return pids;
  }

  static bool AllEnd(const std::vector<pid_t>& pids) {
    return Eventually([&] { return std::ranges::none_of(pids, IsAlive); });
  }

  const testing::TempDir home_;
  const testing::StandIn model_{kScript};
  std::list<CommandLine> commands_;
};

TEST_F(LocalRunTest, TheDemoGetsItsValuesIntoTheFormAndIgnoresTheUsersModel) {
  EXPECT_THAT(Finish({"demo", "--screenshots", "shots"}),
              AllOf(HasSubstr("stand-in"), HasSubstr("1920x1080, shown to the model at 1280x720"),
                    HasSubstr("State:   succeeded (checked)"), HasSubstr("Commit:  committed"),
                    HasSubstr("?ticket="), HasSubstr("The application got the right values.")));
  EXPECT_THAT(model_.Requests(), IsEmpty());
  ASSERT_FALSE(fs::is_empty(home_.path() / "shots"));
  for (const fs::path& file : fs::directory_iterator(home_.path() / "shots")) {
    EXPECT_TRUE(absl::StartsWith(Must(ReadFile(file)), "\x89PNG"));
  }
}

TEST_F(LocalRunTest, OverlappingRunsBothWorkAndKeepTheirHistory) {
  CommandLine& first = Start({"run", "--local", "endless"});
  first.AwaitOutput("Waiting now.");
  const v1::Session second =
      ParseSession(Finish({"run", "--local", "--json", "--no-verify", "quick"}));
  EXPECT_EQ(second.state(), v1::SESSION_STATE_SUCCEEDED);

  const std::vector<pid_t> pids = ProcessesOf("steadyhand/local");
  first.Signal(SIGINT);
  EXPECT_EQ(first.Wait(), 1);
  EXPECT_THAT(first.Output(), HasSubstr("State:   cancelled"));
  EXPECT_TRUE(AllEnd(pids));
  EXPECT_THAT(Finish({"sessions", "--local"}),
              AllOf(HasSubstr("cancelled"), HasSubstr("succeeded (unverified)")));
  EXPECT_THAT(Finish({"totals", "--local", "--csv"}), HasSubstr("\n,2,1,0,1,0.500000,"));
  EXPECT_THAT(Finish({"history", "--local", second.name()}), HasSubstr("| All done."));
}

TEST_F(LocalRunTest, AKilledRunLeavesNoProcess) {
  CommandLine& run = Start({"run", "--local", "endless"});
  run.AwaitOutput("Waiting now.");
  const std::vector<pid_t> pids = ProcessesOf("steadyhand/local");
  run.Signal(SIGKILL);
  EXPECT_TRUE(AllEnd(pids));
  Finish({"run", "--local", "quick"});
  EXPECT_THAT(Finish({"sessions", "--local"}), HasSubstr("endless"));
}

TEST_F(LocalRunTest, WithoutAKeyARunSaysSo) {
  CommandLine run(home_.path(), {"run", "--local", "quick"});
  EXPECT_EQ(run.Wait(), 2);
  EXPECT_THAT(run.Errors(), HasSubstr("ANTHROPIC_API_KEY"));
}

TEST_F(LocalRunTest, UpRestartsWhatDiesAndStopsEverythingOnHangUp) {
  CommandLine& up = Up();
  up.AwaitOutput("/#/?ticket=");
  Finish({"up", "--dir", "stack"}, 2);
  for (const std::string name : {"executor-0", "recorder", "postgres", "planner-0", "gateway"}) {
    const pid_t pid = PidOf(name);
    ASSERT_GT(pid, 0);
    kill(pid, SIGKILL);
    EXPECT_TRUE(Eventually([&] { return PidOf(name) != 0 && PidOf(name) != pid; })) << name;
  }
  const std::vector<std::string> run = {"run", "--dir=stack", "--json", "--request-id=r", "quick"};
  const std::string name = ParseSession(Finish(run)).name();
  EXPECT_EQ(ParseSession(Finish(run)).name(), name);
  EXPECT_THAT(Finish({"request", "--dir=stack", "r"}), HasSubstr(name));

  const std::vector<pid_t> pids = ProcessesOf("stack");
  up.Signal(SIGHUP);
  EXPECT_EQ(up.Wait(), 0);
  EXPECT_TRUE(AllEnd(pids));
  EXPECT_FALSE(fs::exists(home_.path() / "stack/env"));
  EXPECT_THAT(Finish({"sessions", "--local", "--dir=stack"}), HasSubstr(name));
}

TEST_F(LocalRunTest, ARunOutlastsItsPlannerAndCanBeBrakedAndCancelled) {
  Up();
  Finish({"pause", "--dir=stack", "--label=app=ledger", "--reason=audit"});
  CommandLine& run = Start({"run", "--dir=stack", "--label=app=ledger", "endless"});
  run.AwaitOutput("Task:");
  EXPECT_THAT(Finish({"brakes", "--dir=stack"}),
              AllOf(HasSubstr("app=ledger"), HasSubstr("audit")));
  EXPECT_THAT(Finish({"sessions", "--dir=stack", "--label=app=ledger"}), HasSubstr("queued"));

  ASSERT_GT(PidOf("planner-0"), 0);
  kill(PidOf("planner-0"), SIGKILL);
  Finish({"resume", "--dir=stack", "--label=app=ledger"});
  run.AwaitOutput("Waiting now.");
  EXPECT_THAT(Finish({"pools", "--dir=stack"}), HasSubstr("1280x800"));
  EXPECT_EQ(Finish({"cancel", "--dir=stack", "--label=app=ledger"}), "Asked 1 session to stop.\n");
  EXPECT_EQ(run.Wait(), 1);
  EXPECT_THAT(run.Errors(), HasSubstr("Reconnecting for up to 3 min"));
  EXPECT_THAT(run.Output().substr(1), Not(HasSubstr("Session:")));
}

}  // namespace
}  // namespace steadyhand::cli
