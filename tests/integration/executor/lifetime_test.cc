#include "services/lib/base/wait.h"
#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

using LifetimeTest = ExecutorFixture;

TEST_F(LifetimeTest, AnUnusedLeaseExpiresAndTheSameDesktopIsOfferedAgain) {
  Start({"--unused-lease-timeout", "300ms"});
  const std::vector<pid_t> display = executor_->Descendants("Xvfb");
  const wire::Lease lease = Must(executor_->Acquire("sessions/dead"));
  ASSERT_TRUE(executor_->Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_EQ(ReasonOf(executor_->Renew(lease)), reasons::kDesktopLost);
  EXPECT_THAT(executor_->Descendants("Xvfb"), ElementsAre(display.at(0)));
}

TEST_F(LifetimeTest, AnAbandonedLeaseExpiresAndTheDesktopIsCleaned) {
  Start({"--lease-grace", "2s"});
  batches_.emplace(Must(executor_->Acquire("sessions/dead")));
  Do({Shell("touch ~/left-behind")});
  ASSERT_TRUE(executor_->Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_EQ(ReasonOf(executor_->Renew(batches_->lease())), reasons::kDesktopLost);

  batches_.emplace(Must(executor_->Acquire("sessions/next")));
  EXPECT_THAT(Do({Shell("ls ~/left-behind")}), HasSubstr("No such file"));
}

TEST_F(LifetimeTest, TheLongestLifeEndsALeaseInTheMiddleOfABatch) {
  Start({"--max-lease", "2s"});
  batches_.emplace(Must(executor_->Acquire("sessions/long")));
  const wire::BatchReport report = Perform({"wait { duration { seconds: 300 } }", kClick});
  EXPECT_THAT(Outcomes(report), ElementsAre(v1::OUTCOME_FAILED, kSkipped));
  EXPECT_THAT(report.desktop_lost(), HasSubstr("lease ended"));
  EXPECT_TRUE(executor_->Becomes(v1::EXECUTOR_STATE_IDLE));
}

TEST_F(LifetimeTest, AMissedRenewalReleasesAHeldKeyAndTheNextInputSaysSo) {
  Start({"--renewal-timeout", "300ms"});
  BeginSession();
  Do({"key_down { keys: 'shift' }"});
  AwaitLogged("key-up Shift_L");

  const wire::BatchReport report = Perform({kClick});
  EXPECT_THAT(Outcomes(report), ElementsAre(v1::OUTCOME_REFUSED));
  EXPECT_THAT(report.results(0).message(), HasSubstr("were released"));
  Flush();
  EXPECT_THAT(Logged("button-down"), IsEmpty());
}

TEST_F(LifetimeTest, TimeSpentFrozenIsNotHeldAgainstTheLease) {
  Start({"--lease-grace", "2s"});
  const wire::Lease lease = Must(executor_->Acquire("sessions/patient"));
  Must(executor_->Renew(lease));
  executor_->child().Signal(SIGSTOP);
  Pause(absl::Milliseconds(2500), {});
  executor_->child().Signal(SIGCONT);
  EXPECT_FALSE(
      Eventually([&] { return !executor_->Status().has_session(); }, absl::Milliseconds(200)));
  EXPECT_TRUE(executor_->Renew(lease).ok());
}

TEST_F(LifetimeTest, SigtermLetsTheSessionFinishAndThenEndsEveryProcess) {
  Start();
  BeginSession();
  const pid_t display = executor_->Descendants("Xvfb").at(0);
  executor_->child().Signal(SIGTERM);
  ASSERT_TRUE(executor_->Becomes(v1::EXECUTOR_STATE_DRAINING));
  EXPECT_EQ(executor_->Status().session().name(), "sessions/first");
  EXPECT_EQ(ReasonOf(executor_->Acquire("sessions/late").status()), reasons::kExecutorBusy);
  Do({kClick});
  AwaitLogged("button-up");

  executor_->Release("sessions/first");
  EXPECT_EQ(executor_->child().Wait(absl::Minutes(1)), 0);
  EXPECT_FALSE(std::filesystem::exists(absl::StrCat("/proc/", display)));
}

TEST_F(LifetimeTest, SigtermEndsAnIdleExecutor) {
  Start();
  EXPECT_EQ(executor_->child().Stop(SIGTERM, absl::Minutes(1)), 0);
}

TEST_F(LifetimeTest, SigintEndsItInTheMiddleOfABatch) {
  Start();
  BeginSession();
  const auto call = PerformAside(batches_->Next({kClick, "wait { duration { seconds: 300 } }"}));
  AwaitLogged("button-up");
  EXPECT_EQ(executor_->child().Stop(SIGINT, absl::Seconds(30)), 0);
}

TEST_F(LifetimeTest, ASecondSessionFindsNothingOfTheFirst) {
  const std::string look = Shell(
      "ls -A ~ \"${TMPDIR:-/tmp}\" | grep -c left-behind; echo \"variable=$LEFT\";"
      "xclip -o -selection clipboard 2>/dev/null; setxkbmap -query | grep layout");
  Start();
  BeginSession();
  const std::string clean = Do({look});
  Do({Shell("touch ~/left-behind \"${TMPDIR:-/tmp}\"/left-behind; export LEFT=behind;"
            "setsid tail -f /dev/null >/dev/null 2>&1 &\n"
            "echo secret | xclip -selection clipboard >/dev/null 2>&1; setxkbmap de"),
      "key_down { keys: 'shift' }", "button_down { button: BUTTON_RIGHT }"});
  const auto dirty = ::testing::ContainsRegex("2\nvariable=behind\nsecret\nlayout: +de");
  ASSERT_TRUE(Eventually([&] { return ::testing::Value(Do({look}), dirty); })) << Do({look});
  ASSERT_TRUE(Eventually([&] { return !executor_->Descendants("tail").empty(); }));
  const pid_t left_running = executor_->Descendants("tail").at(0);

  executor_->Release("sessions/first");
  BeginSession("sessions/second");
  EXPECT_EQ(Do({look}), clean);
  EXPECT_FALSE(std::filesystem::exists(absl::StrCat("/proc/", left_running)));
  Do({"click { button: BUTTON_RIGHT target { point { x: 300 y: 200 } } }"});
  Flush();
  EXPECT_THAT(Logged("button-down"), ElementsAre("button-down 3 300 200 -"));
}

TEST(ExecutorFlagsTest, BadFlagsAreNamed) {
  for (const auto& [flag, value] : {std::pair{"--screen", "1280"},
                                    {"--screen", "199x800"},
                                    {"--lease-grace", "10"},
                                    {"--max-lease", "-1s"},
                                    {"--reset-command", "true"}}) {
    const process::Finished run = Must(process::Run(
        {.arguments = {ProgramPath("steadyhand-executor"), flag, value}}, absl::Minutes(1)));
    EXPECT_EQ(run.status, 2) << flag;
    EXPECT_THAT(run.output, HasSubstr(flag));
  }
}

}  // namespace
}  // namespace steadyhand::testing
