#include <thread>

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "tests/integration/desktop_host/host_fixture.h"

namespace steadyhand::testing {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

class ShellTest : public HostTest {
 protected:
  void SetUp() override { StartWithoutDisplay(); }
};

TEST_F(ShellTest, KeepsItsStateUntilItIsRestarted) {
  Output("mkdir sub; cd sub; x=5; export y=6; greet() { echo hi; }");
  EXPECT_EQ(Output("echo ${PWD##*/} $x; printenv y; greet"), "sub 5\n6\nhi\n");
  v1::Action restart;
  restart.mutable_shell()->set_restart(true);
  EXPECT_THAT(Perform(restart).message(), HasSubstr("restarted"));
  EXPECT_EQ(Output("echo ${PWD##*/} $x"), "shared\n");
}

TEST_F(ShellTest, MergesBothStreamsInOrderAndReportsTheStatus) {
  const v1::ActionResult result = Bash("echo 1; echo 2 >&2; cat; echo 3 >/dev/stdout; (exit 7)");
  EXPECT_EQ(result.outcome(), v1::OUTCOME_DONE);
  EXPECT_EQ(result.output(), "1\n2\n3\n");
  EXPECT_EQ(result.exit_status(), 7);
  EXPECT_EQ(result.message(), "");
}

TEST_F(ShellTest, ABackgroundJobNeitherBlocksNorIntrudesAndLivesUntilReset) {
  EXPECT_THAT(Output("(while :; do echo tick; sleep 1; done) & echo started"),
              HasSubstr("started"));
  Output("(until [ -e go ]; do sleep 0.01; done; seq 500000 && exec sleep 1001) &");
  EXPECT_EQ(Output("touch go; echo ok"), "ok\n");
  EXPECT_TRUE(Eventually([&] { return Processes("1001").size() == 1; }));
  EXPECT_EQ(Output("echo ok"), "ok\n");
  Must(host_->Reset({}));
  EXPECT_EQ(Processes(), Processes("steadyhand-desktop-host"));
}

TEST_F(ShellTest, SurvivesExitAndSyntaxErrors) {
  const v1::ActionResult exited = Bash("echo bye; exit 3");
  EXPECT_EQ(exited.outcome(), v1::OUTCOME_DONE);
  EXPECT_EQ(exited.exit_status(), 3);
  EXPECT_EQ(exited.output(), "bye\n");
  EXPECT_THAT(exited.message(), HasSubstr("restarted"));
  EXPECT_THAT(Bash("if true; then").output(), HasSubstr("syntax error"));
  for (const char* broken : {"if true; then", "echo 'open", "echo \"open", "echo $(", "echo `", "}",
                             "echo $((1/0))", "a |", "[[ a", "x=(", "echo ${", "case a in"}) {
    const v1::ActionResult result = Bash(broken);
    EXPECT_EQ(result.outcome(), v1::OUTCOME_DONE) << broken;
    EXPECT_NE(result.exit_status(), 0) << broken;
    EXPECT_EQ(Output("echo ok"), "ok\n") << broken;
  }
}

TEST_F(ShellTest, IsNotConfusedByWhatACommandDoesToIt) {
  for (const char* command :
       {"exec >&- 2>&- <&-", "exec >/dev/null", "exec </dev/zero", "exec 3>&1 9>lock",
        "for fd in {3..255}; do eval \"exec $fd>&-\"; done", "echo 0; echo 0 >&0; read line",
        "cat <<END", "echo \\", "break; continue", "PATH=; IFS=0", "set -C -u", "exec true",
        "printf() { :; }; eval() { :; }", "rm -rf \"${TMPDIR%/tmp}\"", "kill -9 $$", "kill 0",
        "set -e; false", "trap '' PIPE TERM; trap 'true' DEBUG"}) {
    EXPECT_EQ(Bash(command).outcome(), v1::OUTCOME_DONE) << command;
    const v1::ActionResult next = Bash("echo out; echo err >&2; (exit 4)");
    EXPECT_EQ(next.output(), "out\nerr\n") << command;
    EXPECT_EQ(next.exit_status(), 4) << command;
    Must(host_->Reset({}));
  }
}

TEST_F(ShellTest, ATimeLimitStopsTheCommandButNotEarlierJobs) {
  Output("sleep 1001 &");
  const v1::ActionResult result = Perform(ShellAction(
      "echo begun; trap '' TERM INT; setsid -w sleep 1002 | cat; touch later", absl::Seconds(2)));
  EXPECT_EQ(result.outcome(), v1::OUTCOME_FAILED);
  EXPECT_EQ(result.output(), "begun\n");
  EXPECT_THAT(result.message(), HasSubstr("time limit of 2s"));
  EXPECT_FALSE(result.has_exit_status());
  EXPECT_TRUE(Eventually([&] { return Processes("1002").empty(); }));
  EXPECT_EQ(Processes("1001").size(), 1);
  EXPECT_EQ(Output("ls"), "");
}

TEST_F(ShellTest, AStopRequestEndsEvenAFloodingCommand) {
  std::stop_source stop;
  const std::jthread stopper([&] {
    Eventually([&] { return !Processes("flood").empty(); });
    stop.request_stop();
  });
  const v1::ActionResult result = Must(host_->Perform(ShellAction("yes flood"), stop.get_token()));
  EXPECT_EQ(result.outcome(), v1::OUTCOME_FAILED);
  EXPECT_THAT(result.message(), HasSubstr("stopped on request"));
  EXPECT_TRUE(Eventually([&] { return Processes("flood").empty(); }));
  EXPECT_EQ(Must(host_->Perform(ShellAction("touch never"), stop.get_token())).outcome(),
            v1::OUTCOME_SKIPPED);
  EXPECT_EQ(Output("ls; echo ok"), "ok\n");
}

TEST_F(ShellTest, MemoryStaysBoundedUnderTwoGigabytesOfOutput) {
  const v1::ActionResult result = Bash("echo first; yes | head -c 2G; echo last");
  EXPECT_THAT(result.output(), StartsWith("first\ny\n"));
  EXPECT_THAT(result.output(), EndsWith("y\nlast\n"));
  const size_t note = result.output().find("...]\n") + 5 - result.output().find("[...");
  EXPECT_EQ(result.omitted_output_bytes() + result.output().size() - note, (size_t{2} << 30) + 11);
  EXPECT_THAT(result.output(), HasSubstr(absl::StrCat(result.omitted_output_bytes(), " bytes")));
  if (std::getenv("STEADYHAND_SANITIZED") != nullptr) return;
  EXPECT_LT(std::stoi(Output("grep VmHWM /proc/$PPID/status | tr -dc 0-9")), 64 << 10);
}

TEST_F(ShellTest, LongOutputCanBeReadWithoutRunningTheCommandAgain) {
  const std::string output = Output("seq 100000");
  const size_t begin = output.find(" in /") + 4;
  const std::string file = output.substr(begin, output.find(':', begin) - begin);
  EXPECT_EQ(Output("seq 100000 | cmp - " + file), "");
  Must(host_->Reset({}));
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(ShellTest, OutputIsBytesAndIsNeverCutWithinACharacter) {
  EXPECT_EQ(Output("printf 'caf\\351\\0\\r'"), std::string("caf\xE9\0\r", 6));
  EXPECT_EQ(Output("echo 'é🙂\t\\n!$x'"), "é🙂\t\\n!$x\n");
  for (const char* pad : {"", "x"}) {
    const std::string output =
        Output(absl::StrCat("printf '", pad, "'; printf 'é%.0s' {1..40000}; printf '", pad, "'"));
    EXPECT_THAT(output, HasSubstr("left out"));
    EXPECT_EQ(ToValidUtf8(output), output);
  }
}

TEST_F(ShellTest, TakesALongCommandAndRefusesBadOnes) {
  EXPECT_EQ(Output("x=" + std::string(400'000, 'a') + "; echo ${#x}"), "400000\n");
  for (const auto& [action, words] : std::vector<std::pair<v1::Action, std::string>>{
           {ShellAction(""), "empty"},
           {ShellAction(std::string("touch a\0b", 9)), "NUL"},
           {ShellAction("touch a #" + std::string(2 << 20, 'a')), "limit"},
           {ShellAction("touch a #" + std::string(34 << 20, 'a')), "limit"},
           {ShellAction("touch a", absl::Hours(2)), "time limit"},
           {ShellAction("touch a", absl::Seconds(-1)), "time limit"},
           {v1::Action(), "kind of action"}}) {
    const v1::ActionResult result = Perform(action);
    EXPECT_EQ(result.outcome(), v1::OUTCOME_REFUSED);
    EXPECT_THAT(result.message(), HasSubstr(words));
  }
  EXPECT_EQ(Output("ls"), "");
}

TEST_F(ShellTest, LaunchPassesArgumentsAsTheyAre) {
  v1::Action action;
  for (const char* word : {"touch", "a b;$x"}) action.mutable_launch()->add_command(word);
  EXPECT_EQ(Perform(action).outcome(), v1::OUTCOME_DONE);
  EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(shared() / "a b;$x"); }));
  action.mutable_launch()->set_command(0, "no-such-program");
  const v1::ActionResult missing = Perform(action);
  EXPECT_EQ(missing.outcome(), v1::OUTCOME_REFUSED);
  EXPECT_THAT(missing.message(), HasSubstr("no-such-program"));
}

}  // namespace
}  // namespace steadyhand::testing
