#include <sys/ioctl.h>

#include <thread>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/freeze.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using ::testing::HasSubstr;

constexpr uint32_t kOrange = 0xFF8010;

class ScreenTest : public DesktopTest {
 protected:
  executor::Performed Screenshot() { return Do(Action("screenshot {}")); }
  void ShowOrangeWindow() {
    StartLogger({"--geometry", "400x300+200+100", "--background", "ff8010"});
  }
};

TEST_F(ScreenTest, AScreenshotHasTheExactPixelsWithOrWithoutSharedMemory) {
  ShowOrangeWindow();
  const executor::Performed shared = Screenshot();
  const Picture picture(shared);
  EXPECT_EQ(picture.width, 1280);
  EXPECT_EQ(picture.At(200, 399), kOrange);
  EXPECT_EQ(picture.At(599, 100), kOrange);
  EXPECT_NE(picture.At(199, 399), kOrange);
  EXPECT_NE(picture.At(599, 400), kOrange);
  EXPECT_EQ(shared.result.frame().image().sha256(), Sha256Hex(shared.picture.value().data()));
  EXPECT_THAT(Must(ReadFile("/proc/self/maps")), HasSubstr("memfd:screen"));

  options_.use_shared_memory = false;
  Connect();
  EXPECT_EQ(Picture(Screenshot()).At(200, 399), kOrange);
  EXPECT_EQ(Picture(Do(Click(500, 300))).At(599, 100), kOrange);
}

TEST_F(ScreenTest, FallsBackAndSaysSoWhereTheServerLacksSharedMemory) {
  StartDisplay({"-extension", "MIT-SHM"});
  Connect();
  ShowOrangeWindow();
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(Picture(Screenshot()).At(400, 300), kOrange);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("lacks MIT-SHM"));
}

TEST_F(ScreenTest, ScreenshotsAreScaledAndZoomsComeFromNativePixels) {
  ShowOrangeWindow();
  view_.image_size.set_width(320);
  view_.image_size.set_height(200);
  const executor::Performed small = Screenshot();
  EXPECT_EQ(small.result.frame().native_size().width(), 1280);
  EXPECT_EQ(Picture(small).width, 320);
  EXPECT_EQ(Picture(small).At(100, 75), kOrange);

  // The window's left edge runs down the middle of this region.
  const executor::Performed zoom =
      Do(Action("zoom { region { x: 190 y: 300 width: 20 height: 20 } }"));
  EXPECT_EQ(zoom.result.frame().native_size().width(), 20);
  const Picture detail(zoom);
  EXPECT_EQ(detail.width, 200);
  EXPECT_EQ(detail.height, 200);
  EXPECT_EQ(detail.At(120, 100), kOrange);
  EXPECT_NE(detail.At(90, 100), kOrange);
}

TEST_F(ScreenTest, ThePictureChangesWhenTheScreenDoesAndOnlyThen) {
  StartLogger();
  const auto digest = [](const executor::Performed& performed) {
    return performed.result.frame().image().sha256();
  };
  const executor::Performed pressed = Do(Press("a"));
  EXPECT_EQ(pressed.result.settling(), v1::SETTLING_SETTLED);
  Logged("");
  const std::string before = digest(Screenshot());
  const executor::Performed idle = Do(Action("key_up { keys: 'a' }"));
  EXPECT_EQ(idle.result.settling(), v1::SETTLING_UNCHANGED);
  EXPECT_EQ(digest(idle), before);
  EXPECT_NE(digest(Do(Press("a"))), before);
}

TEST_F(ScreenTest, APictureThatIsKeptUpFromChangesEqualsOneThatIsTakenAfresh) {
  ShowOrangeWindow();
  std::mt19937 random(3);
  for (int step = 0; step < 8; ++step) {
    view_.image_size.set_width(step < 4 ? 1280 : 900);
    view_.image_size.set_height(step < 4 ? 800 : 560);
    RunTool({"xsetroot", "-solid", step % 4 == 0 ? "navy" : "gray"});
    if (step % 3 == 0) Do(Action("zoom { region { x: 0 y: 90 width: 1280 height: 300 } }"));
    Screenshot();
    Do(Type(RandomText(random, 2)));
    Logged("");
    const std::string kept_up = Screenshot().result.frame().image().sha256();
    executor::Computer newcomer(Must(executor::ConnectToX11(options_)));
    const executor::Performed afresh = newcomer.Perform(Action("screenshot {}"), view_, {});
    ASSERT_EQ(kept_up, afresh.result.frame().image().sha256()) << "step " << step;
  }
}

TEST_F(ScreenTest, ALaunchWaitsForANewWindowAndFailsWithoutOne) {
  StartLogger({"--geometry", "100x100+900+500"});
  const executor::Performed launched = TryLaunch(
      {"sh", "-c",
       "sleep 0.6; exec $0 --log /dev/null --geometry 400x300+200+100 --background ff8010",
       ProgramPath("input-logger")},
      absl::Seconds(60));
  EXPECT_THAT(launched, Ended(v1::OUTCOME_DONE, ""));
  EXPECT_EQ(Picture(launched).At(400, 300), kOrange);
  EXPECT_THAT(TryLaunch({"true"}, absl::Milliseconds(100)),
              Ended(v1::OUTCOME_FAILED, "no new window appeared within 100ms"));
  EXPECT_THAT(TryLaunch({"true"}, absl::ZeroDuration()), Ended(v1::OUTCOME_DONE, ""));
  EXPECT_THAT(TryLaunch({"yad", "--splash", "--text=Loading"}, absl::Seconds(2)),
              Ended(v1::OUTCOME_FAILED, "no new window"));
}

TEST_F(ScreenTest, ALaunchWaitsForAnApplicationThatIsBusyWithItsFirstPicture) {
  const executor::Performed launched =
      TryLaunch({ProgramPath("input-logger"), "--log=/dev/null", "--content-delay-ms=1000"},
                absl::Seconds(60));
  EXPECT_THAT(launched, Ended(v1::OUTCOME_DONE, ""));
  EXPECT_EQ(Picture(launched).At(400, 300), 0xFFFFFF);
}

TEST_F(ScreenTest, ALaunchThatIsStoppedWhileItsApplicationIsBusyIsNotSettled) {
  const std::stop_source stop;
  const std::jthread stopper([&] {
    absl::SleepFor(absl::Milliseconds(1500));
    stop.request_stop();
  });
  const executor::Performed launched =
      TryLaunch({ProgramPath("input-logger"), "--log=/dev/null", "--content-delay-ms=60000"},
                absl::Seconds(60), stop.get_token());
  EXPECT_EQ(launched.result.settling(), v1::SETTLING_STILL_CHANGING);
}

TEST_F(ScreenTest, AClickMeantForAScreenThatHasSinceBeenResizedIsRefused) {
  StartLogger();
  Screenshot();
  RunTool({"xrandr", "--output", "screen", "--off", "--fb", "800x600"});
  const executor::Performed refused = Try(Click(100, 100));
  EXPECT_THAT(refused, Ended(v1::OUTCOME_REFUSED, "from 1280x800 to 800x600"));
  EXPECT_EQ(Picture(refused).width, 800);
  EXPECT_EQ(computer_->screen_size().height(), 600);
  EXPECT_THAT(Logged("button"), ::testing::IsEmpty());
  EXPECT_THAT(Try(Click(900, 100)), Ended(v1::OUTCOME_REFUSED, "800x600 screen"));
  Do(Click(100, 100));
}

TEST_F(ScreenTest, ALostDisplayIsReportedAndANewOneCanBeAttached) {
  Screenshot();
  StartDisplay();
  EXPECT_THAT(Try(Action("screenshot {}")), Ended(v1::OUTCOME_REFUSED, "was lost"));
  EXPECT_THAT(computer_->CheckAlive(), IsError(absl::StatusCode::kUnavailable, "was lost"));
  Connect();
  ShowOrangeWindow();
  EXPECT_EQ(Picture(Screenshot()).At(400, 300), kOrange);
}

TEST_F(ScreenTest, InputDuringWhichTheDisplayIsLostHasAnUnknownOutcome) {
  StartLogger({"--key-delay-ms", "5"});
  const std::jthread killer([&] {
    Eventually([&] { return !LoggedSoFar("key-down").empty(); });
    server_.value().Signal(SIGTERM);
  });
  EXPECT_THAT(Try(Type(std::string(20'000, 'x'))), Ended(v1::OUTCOME_UNKNOWN, "was lost"));
}

TEST_F(ScreenTest, AFrozenServerIsALostDisplayAndNotAHang) {
  options_.reply_timeout = absl::Seconds(2);
  Connect();
  Freeze(server_.value());
  EXPECT_THAT(Try(Click(1, 1)), Ended(v1::OUTCOME_REFUSED, "did not answer within 2s"));
  EXPECT_THAT(computer_->CheckAlive(), IsError(absl::StatusCode::kUnavailable, "did not answer"));
  options_.reply_timeout = absl::Milliseconds(100);
  EXPECT_THAT(executor::ConnectToX11(options_),
              IsError(absl::StatusCode::kUnavailable, "did not answer"));
  server_.value().Signal(SIGCONT);
}

TEST_F(ScreenTest, ConnectsOnlyWithTheRightCookieAndADisplayThatItCanUse) {
  const std::string cookie = RandomHex(8);
  // One entry: any family, no address or display number, and then the scheme and its data.
  Must(WriteFile(PathOf("authority"),
                 std::string("\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10", 28) + cookie));
  StartDisplay({"-auth", PathOf("authority")});
  options_.cookie = RandomHex(8);
  EXPECT_THAT(executor::ConnectToX11(options_), IsError(absl::StatusCode::kUnavailable, "cookie"));
  options_.cookie = cookie;
  Connect();
  Screenshot();

  StartDisplay({"-screen", "0", "640x480x16"});
  options_.cookie.clear();
  EXPECT_THAT(executor::ConnectToX11(options_),
              IsError(absl::StatusCode::kFailedPrecondition, "depth 16"));
  StartDisplay({"-extension", "XTEST"});
  EXPECT_THAT(executor::ConnectToX11(options_),
              IsError(absl::StatusCode::kFailedPrecondition, "XTEST"));
  EXPECT_THAT(executor::ConnectToX11({}),
              IsError(absl::StatusCode::kInvalidArgument, "no X display"));
}

// The bytes that wait to be read from this process's sockets.
int UnreadBytes() {
  int total = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int fd = std::stoi(entry.path().filename());
    int bytes = 0;
    if (fd > STDERR_FILENO && entry.is_socket() && ioctl(fd, FIONREAD, &bytes) == 0) total += bytes;
  }
  return total;
}

TEST_F(ScreenTest, NoEventsPileUpWhileIdleOnABusyScreen) {
  StartLogger();
  Do(Click(500, 500));
  RunTool({"xterm", "-e", "seq", "20000"});
  constexpr int kEventBytes = 32;
  EXPECT_LE(UnreadBytes(), 2 * kEventBytes);
}

}  // namespace
}  // namespace steadyhand::testing
