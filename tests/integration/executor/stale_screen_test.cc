// What happens on the screen between a screenshot and the input that was chosen on it.

#include "services/lib/base/files.h"
#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

MATCHER_P(WasStale, words, "") {
  *result_listener << arg.ShortDebugString();
  return arg.outcome() == v1::OUTCOME_REFUSED && arg.refusal() == v1::REFUSAL_STALE_SCREEN &&
         arg.has_frame() && absl::StrContains(arg.message(), words);
}

MATCHER(WasDone, "") {
  *result_listener << arg.ShortDebugString();
  return arg.outcome() == kDone;
}

class StaleScreenTest : public ExecutorFixture {
 protected:
  static constexpr bool kApproved = true;

  void SetUp() override {
    Start({"--screen", "640x480"});
    BeginSession();
  }

  static std::string FrameOf(const v1::ActionResult& result) {
    return result.frame().image().sha256();
  }
  std::string Screenshot() { return FrameOf(Perform({"screenshot {}"}).results(0)); }

  // The result of the last action that was not skipped.
  v1::ActionResult On(const std::string& frame, const std::vector<std::string>& actions,
                      bool approved = false) {
    wire::PerformRequest request = batches_->Next(actions);
    request.set_frame_sha256(frame);
    request.set_approved(approved);
    request.mutable_settle()->mutable_timeout()->set_nanos(200'000'000);
    wire::BatchReport report = Must(executor_->Perform(request));
    while (report.results().rbegin()->outcome() == kSkipped) report.mutable_results()->RemoveLast();
    return *report.results().rbegin();
  }

  std::string PathOf(const std::string& name) const { return shared_.path() / name; }
  std::string Content(const std::string& name) const { return ReadFile(PathOf(name)).value_or(""); }

  // A command that opens a second logger over the place of `kClick`.
  std::string Dialog(const std::string& log) const {
    return absl::StrCat(ProgramPath("input-logger").string(), " --geometry 200x100+200+150 --log ",
                        PathOf(log));
  }

  // Covers the screen with a terminal whose characters have 6x13 pixels.
  void StartScene(const std::string& scene) {
    Must(WriteFile(PathOf("scene"), scene));
    std::filesystem::copy(SourcePath("tests/integration/executor/scene.sh"), shared_.path());
    Do({absl::StrCat("launch { command: ['xterm', '-fn', 'fixed', '-bg', 'white', '-fullscreen', ",
                     "'-e', 'bash', '", PathOf("scene.sh"), "', '", PathOf(""), "'] }")});
  }

  // Waits for a change in the 20x20 pixels there, without taking a screenshot.
  void AwaitChangeAt(int x, int y, absl::FunctionRef<void()> cause) {
    const std::string zoom =
        absl::StrCat("zoom { region { x: ", x, " y: ", y, " width: 20 height: 20 } }");
    const std::string before = FrameOf(Perform({zoom}).results(0));
    cause();
    ASSERT_TRUE(Eventually([&] { return FrameOf(Perform({zoom}).results(0)) != before; }));
  }

  void ChangeScene(int x, int y, const std::string& scene) {
    AwaitChangeAt(x, y, [&] { Must(WriteFile(PathOf("scene"), scene)); });
  }
};

TEST_F(StaleScreenTest, ADialogStopsClicksAndKeysUnlessTheSessionOpenedIt) {
  Do({Shell("(until [ -e " + PathOf("go") + " ]; do sleep 0.02; done; " + Dialog("dialog") +
            ") &")});
  const std::string before = Screenshot();
  EXPECT_THAT(On("unheard of", {kClick}), WasStale("not among"));
  Must(WriteFile(PathOf("go"), ""));
  ASSERT_TRUE(Eventually([&] { return Content("dialog") == "ready\n"; }));

  EXPECT_THAT(On(before, {Shell("true"), kClick, Type("a")}), WasStale("at the target"));
  const v1::ActionResult typing = On(before, {Type("a")});
  EXPECT_THAT(typing, WasStale("keyboard focus"));
  EXPECT_THAT(On(FrameOf(typing), {"press_keys { keys: 'F1' }"}), WasDone());
  const std::string only_f1 = "ready\nkey-down F1 - \"\"\nkey-up F1\n";
  EXPECT_TRUE(Eventually([&] { return Content("dialog") == only_f1; })) << Content("dialog");
  EXPECT_THAT(Logged(""), ElementsAre("ready"));

  const std::string with_dialog = Screenshot();
  Do({Shell(Dialog("own") + " & until [ -s " + PathOf("own") + " ]; do sleep 0.02; done")});
  EXPECT_THAT(On(with_dialog, {kClick}), WasDone());
  EXPECT_TRUE(Eventually([&] { return absl::StrContains(Content("own"), "button-up 1 300 200"); }));
}

TEST_F(StaleScreenTest, ADialogWithinAWindowStopsAClickWhileAVideoAndASpinnerDoNot) {
  const std::string motion = "box 25 2 10 40 $((tick % 7)); box 15 58 2 4 $((tick % 7)); ";
  StartScene("");
  ChangeScene(50, 350, motion);
  EXPECT_THAT(On(Screenshot(), {kClick}), WasDone());
  EXPECT_THAT(On(Screenshot(), {kClick}, kApproved), WasDone());

  const std::string before = Screenshot();
  ChangeScene(560, 30, motion + "box 2 90 4 12 4");
  EXPECT_THAT(On(before, {kClick}), WasDone());
  const std::string approved = Screenshot();
  ChangeScene(560, 30, motion + "box 2 90 4 12 1");
  EXPECT_THAT(On(approved, {kClick}, kApproved), WasStale("was approved"));

  const std::string without_dialog = Screenshot();
  ChangeScene(290, 190, motion + "box 12 35 8 20 4");
  EXPECT_THAT(On(without_dialog, {kClick}), WasStale("surroundings of the target"));

  Do({Type(".")});
  const std::string click = "\x1b[<0;50;16M";
  EXPECT_TRUE(Eventually([&] { return Content("input") == click + click + click + "."; }))
      << Quote(Content("input"));
}

TEST_F(StaleScreenTest, AWindowThatIsDimmedTakesNoKeysButATerminalThatPrintsDoes) {
  StartScene("");
  const std::string bright = Screenshot();
  ChangeScene(0, 440, "box 1 1 35 100 4");
  EXPECT_THAT(On(bright, {Type("no")}), WasStale("shows something else"));

  ChangeScene(0, 440, "printf '\\e[2J'");
  const std::string blank = Screenshot();
  ChangeScene(0, 400, "printf $RANDOM%s {1..200}");
  EXPECT_THAT(On(blank, {Type("ok")}), WasDone());
  EXPECT_TRUE(Eventually([&] { return Content("input") == "ok"; })) << Content("input");
}

TEST_F(StaleScreenTest, TheTooltipUnderTheSessionsPointerStopsNothing) {
  DoPatiently(
      {absl::StrCat("launch { command: ['yad', '--geometry=200x50+200+175', '--undecorated', ",
                    "'--no-buttons', '--form', '--field=Pay!!Pays the invoice:FBTN', 'touch ",
                    PathOf("paid"), "'] }")});
  std::string before;
  AwaitChangeAt(290, 225, [&] {
    before = FrameOf(On(Screenshot(), {"move { target { point { x: 300 y: 195 } } }"}));
  });
  EXPECT_THAT(On(before, {"click {}"}, kApproved), WasDone());
  EXPECT_TRUE(Eventually([&] { return std::filesystem::exists(PathOf("paid")); }));
}

}  // namespace
}  // namespace steadyhand::testing
