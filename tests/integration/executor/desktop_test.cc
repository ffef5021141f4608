#include <random>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

// Where the desktop comes from, and what happens when it goes.
class ExecutorDesktopTest : public ExecutorFixture {
 protected:
  void TearDown() override {
    executor_.reset();
    if (xvfb_) xvfb_->Stop(SIGTERM, absl::Seconds(10));
  }

  void StartDisplay(const std::string& screen = "800x600x24") {
    process::Pipe ready = Must(process::Pipe::Open());
    xvfb_ = Must(process::Child::Start(
        {.arguments = {"Xvfb", display_, "-displayfd", "3", "-noreset", "-screen", "0", screen,
                       "-extension", "GLX", "-fbdir", shared_.path()},
         .descriptors = {{3, ready.write_end.get()}},
         .parent_death_signal = SIGTERM}));
    ready.write_end.Reset();
    for (char c = 0; c != '\n';) {
      ASSERT_TRUE(process::AwaitReadable(ready.read_end.get(), absl::Minutes(1)));
      ASSERT_EQ(read(ready.read_end.get(), &c, 1), 1);
    }
  }

  // Calls `destroy` in the middle of long typing.
  void ExpectLossInFlight(absl::FunctionRef<void()> destroy) {
    auto call = PerformAside(batches_->Next({kClick, Type(std::string(100'000, 'a')), kClick}));
    AwaitLogged("key-down");
    destroy();
    const wire::BatchReport report = Must(call.get());
    EXPECT_THAT(Outcomes(report), ElementsAre(kDone, v1::OUTCOME_UNKNOWN, kSkipped));
    EXPECT_NE(report.desktop_lost(), "");

    const wire::BatchReport later = Perform({Shell("true")});
    EXPECT_THAT(Outcomes(later), ElementsAre(kSkipped));
    EXPECT_EQ(later.desktop_lost(), report.desktop_lost());
    executor_->Release("sessions/first");
  }

  void ExpectAWorkingDesktop() {
    BeginSession("sessions/second");
    Do({kClick});
    AwaitLogged("button-up 1 300 200");
  }

  // Far above the numbers that servers pick for themselves, so none takes it while ours is down.
  const std::string display_ = absl::StrCat(":", 10'000 + getpid() % 40'000);
  std::optional<process::Child> xvfb_;
};

TEST_F(ExecutorDesktopTest, OutlivesItsOwnDisplayAndMakesAnother) {
  Start();
  BeginSession();
  ExpectLossInFlight([&] { kill(executor_->Descendants("Xvfb").at(0), SIGKILL); });
  ExpectAWorkingDesktop();
}

TEST_F(ExecutorDesktopTest, OutlivesItsHostProgramAndStartsAnother) {
  Start();
  BeginSession();
  auto call = PerformAside(batches_->Next({Shell("tail -f /dev/null")}));
  ASSERT_TRUE(Eventually([&] { return !executor_->Descendants("tail").empty(); }));
  // The innermost one runs the command, and dies with no chance to report on it.
  kill(executor_->Descendants("steadyhand-desktop-host").back(), SIGKILL);
  const wire::BatchReport report = Must(call.get());
  EXPECT_THAT(Outcomes(report), ElementsAre(v1::OUTCOME_UNKNOWN));
  EXPECT_NE(report.desktop_lost(), "");
  executor_->Release("sessions/first");
  ExpectAWorkingDesktop();
}

TEST_F(ExecutorDesktopTest, ReplacesADisplayThatDiesWhileIdle) {
  Start();
  const pid_t first = executor_->Descendants("Xvfb").at(0);
  kill(first, SIGKILL);
  ASSERT_TRUE(Eventually([&] {
    const std::vector<pid_t> now = executor_->Descendants("Xvfb");
    return now.size() == 1 && now[0] != first;
  }));
  ExpectAWorkingDesktop();
}

TEST_F(ExecutorDesktopTest, AttachesAgainToARestartedDisplay) {
  StartDisplay();
  Start({"--display", display_});
  BeginSession();
  ExpectLossInFlight([&] { xvfb_->Stop(SIGKILL, absl::Seconds(10)); });
  ASSERT_TRUE(Eventually([&] { return !executor_->Status().problem().empty(); }));
  EXPECT_THAT(executor_->Status().problem(), HasSubstr(display_));

  StartDisplay("640x480x24");
  ExpectAWorkingDesktop();
  EXPECT_EQ(executor_->Status().screen_size().width(), 640);
  EXPECT_EQ(executor_->Status().problem(), "");
}

TEST_F(ExecutorDesktopTest, LeavesAnAttachedDisplayWithNoKeyDownAndRunsTheResetCommand) {
  StartDisplay();
  const std::string resets = shared_.path() / "resets";
  Start({"--display", display_, "--reset-command", "echo reset >> " + resets});
  BeginSession();
  Do({"key_down { keys: 'ctrl' }"});
  executor_->Release("sessions/first");
  ExpectAWorkingDesktop();
  EXPECT_THAT(Logged("button-down"), ElementsAre("button-down 1 300 200 -"));
  EXPECT_EQ(Must(ReadFile(resets)), "reset\nreset\n");
}

TEST_F(ExecutorDesktopTest, UsesAHostThatConnectsFromElsewhere) {
  const std::string socket = shared_.path() / "host.sock";
  process::Child host = Must(process::Child::Start(
      {.arguments = {ProgramPath("steadyhand-desktop-host"), "--connect", socket, "--dir",
                     dir_.path(), "--screen", "640x480", "--share", shared_.path(), "--share",
                     ProgramPath("input-logger").parent_path()}}));
  executor_.emplace(std::vector<std::string>{"--host-socket", socket});
  ExpectAWorkingDesktop();
  EXPECT_EQ(executor_->Status().screen_size().width(), 640);
  executor_.reset();
  host.Stop(SIGTERM, absl::Minutes(1));
}

TEST_F(ExecutorDesktopTest, AScreenshotOfMoreThanSixMebibytesArrivesWhole) {
  StartDisplay("2048x1200x24");
  // Xvfb keeps its pixels at the end of this file.
  std::string noise(size_t{2048} * 1200 * 4, '\0');
  std::mt19937 random(1);
  for (char& byte : noise) byte = static_cast<char>(random());
  const auto size = static_cast<std::streamsize>(noise.size());
  std::fstream(shared_.path() / "Xvfb_screen0")
      .seekp(-size, std::ios::end)
      .write(noise.data(), size);
  Start({"--display", display_});
  batches_.emplace(Must(executor_->Acquire("sessions/first")));

  const wire::BatchReport report = Perform({"screenshot {}", "screenshot {}"});
  ASSERT_EQ(report.blobs_size(), 1);
  EXPECT_GT(report.blobs(0).data().size(), size_t{6} << 20);
  EXPECT_EQ(Sha256Hex(report.blobs(0).data()), report.results(1).frame().image().sha256());
}

}  // namespace
}  // namespace steadyhand::testing
