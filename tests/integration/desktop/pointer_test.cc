#include <csignal>

#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/freeze.h"

namespace steadyhand::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class PointerTest : public DesktopTest {
 protected:
  void SetUp() override {
    DesktopTest::SetUp();
    StartLogger();
  }
};

TEST_F(PointerTest, ClicksLandOnTheirPixelWithTheirButtonAndModifiers) {
  Do(Click(0, 0));
  Do(Action("click { target { point { x: 1279 y: 799 } } button: BUTTON_RIGHT }"));
  Do(Action("click { button: BUTTON_MIDDLE modifiers: ['ctrl', 'shift'] }"));
  Do(Action("click { button: BUTTON_BACK }"));
  Do(Action("click { button: BUTTON_FORWARD count: 2 }"));
  EXPECT_THAT(Logged("button-down"),
              ElementsAre("button-down 1 0 0 -", "button-down 3 1279 799 -",
                          "button-down 2 1279 799 ctrl+shift", "button-down 8 1279 799 -",
                          "button-down 9 1279 799 -", "button-down 9 1279 799 -"));
  EXPECT_THAT(Logged("button-up"), SizeIs(6));
}

TEST_F(PointerTest, NoKeyOvertakesAClickThatTheWindowManagerHoldsBack) {
  options_.reply_timeout = absl::Seconds(3);
  Connect();
  process::Child& window_manager = programs_.front();
  Freeze(window_manager);
  EXPECT_THAT(Try(Click(10, 20)), Ended(v1::OUTCOME_FAILED, "held it back for 3s"));
  EXPECT_THAT(LoggedSoFar("button"), IsEmpty());
  window_manager.Signal(SIGCONT);
  EXPECT_TRUE(Eventually([&] { return !LoggedSoFar("button-up").empty(); }));
  Do(Click(30, 40));
  EXPECT_THAT(Logged("button-down"), ElementsAre("button-down 1 10 20 -", "button-down 1 30 40 -"));
}

TEST_F(PointerTest, AButtonStaysDownAcrossMovesAndThePositionIsReported) {
  Do(Action("move { target { point { x: 100 y: 200 } } }"));
  Do(Action("button_down {}"));
  Do(Action("move { target { point { x: 300 y: 400 } } }"));
  EXPECT_THAT(Try(Click(5, 5)), Ended(v1::OUTCOME_REFUSED, "held down"));
  Do(Action("button_up {}"));
  EXPECT_THAT(Logged("button"), ElementsAre("button-down 1 100 200 -", "button-up 1 300 400"));
  EXPECT_EQ(Do(Action("cursor_position {}")).result.cursor().ShortDebugString(), "x: 300 y: 400");
}

TEST_F(PointerTest, ScrollsByExactNotchesWhateverTheScale) {
  view_.image_size.set_width(640);
  view_.image_size.set_height(400);
  Do(Action("scroll { target { point { x: 50 y: 60 } } down: 3 }"));
  Do(Action("scroll { down: -25 right: 2 modifiers: 'ctrl' }"));
  Do(Action("scroll { right: -1 }"));
  EXPECT_THAT(Logged("button-down 5 50 60 -"), SizeIs(3));
  EXPECT_THAT(Logged("button-down 4 50 60 ctrl"), SizeIs(25));
  EXPECT_THAT(Logged("button-down 7"), SizeIs(2));
  EXPECT_THAT(Logged("button-down 6"), SizeIs(1));
}

TEST_F(PointerTest, ADragPassesThroughItsPathInSmallSteps) {
  Do(Action(R"(drag { path { point { x: 100 y: 100 } } path { point { x: 500 y: 100 } }
                      path { point { x: 500 y: 700 } } modifiers: 'shift' })"));
  EXPECT_THAT(Logged("button"), ElementsAre("button-down 1 100 100 shift", "button-up 1 500 700"));
  EXPECT_THAT(Logged("motion"), Contains("motion 500 100"));
  EXPECT_GE(Logged("motion").size(), 10);
}

TEST_F(PointerTest, AStoppedDragLetsGoWhereItBegan) {
  v1::Action drag;
  for (int i = 0; i < 256; ++i)
    *drag.mutable_drag()->add_path() = Click(100 + i, 300).click().target();
  EXPECT_THAT(StopWhen(drag, [&] { return LoggedSoFar("motion").size() > 2; }),
              Ended(v1::OUTCOME_FAILED, "where it began"));
  EXPECT_THAT(Logged("button-up"), ElementsAre("button-up 1 100 300"));
}

TEST_F(PointerTest, InvalidActionsAreRefusedWithTheirCauseAndSendNothing) {
  const std::vector<std::pair<v1::Action, std::string>> cases = {
      {Click(1400, 300),
       "cannot click (1400, 300) on a 1280x800 screen. Choose x in 0..1279 and y in 0..799. No "
       "input was sent."},
      {Click(0, -1), "(0, -1)"},
      {Action("click { target {} }"), "without a point"},
      {Action("click { count: 4 }"), "clicks is 4"},
      {Action("click { button: 17 }"), "unknown button"},
      {Action("click { target { point { x: 9 } } modifiers: ['ctrl', 'nosuchkey'] }"), "nosuchkey"},
      {Action("move {}"), "without a point"},
      {Action("drag { path { point {} } }"), "path is 1"},
      {Action("drag { path { point {} } path { point { y: 800 } } }"), "(0, 800)"},
      {Action("scroll { down: -2147483648 }"), "notches"},
      {Action("press_keys {}"), "keys is 0"},
      {Action("press_keys { keys: ['ctrl', 'nosuchkey'] }"), "Page_Down"},
      {Action("press_keys { keys: ['a', 'A'] }"), "twice"},
      {Action("press_keys { keys: 'a' repeat: 101 }"), "repeats is 101"},
      {Action("press_keys { keys: 'a' repeat: 2 hold { seconds: 200 } }"), "400 s"},
      {Action("key_down { keys: ['shift', ''] }"), "unknown key"},
      {Type("abc\x1b"), "character 4 of the text, U+001B"},
      {Type("caf\xe9"), "not valid UTF-8 at character 4"},
      {Type(std::string(100'001, 'a')), "more than 100000"},
      {Action("wait { duration { seconds: -1 } }"), "-1 s"},
      {Action("zoom { region { x: 1 width: 2147483647 height: 5 } }"), "cannot zoom"},
      {Action("zoom {}"), "cannot zoom"},
      {Action(""), "empty"},
  };
  for (const auto& [action, cause] : cases)
    EXPECT_THAT(Try(action), Ended(v1::OUTCOME_REFUSED, cause));
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THAT(Try(Click(1, 1), stopped.get_token()), Ended(v1::OUTCOME_SKIPPED, "stopped"));
  view_.image_size.set_width(100);
  EXPECT_THAT(Try(Click(1, 1)), Ended(v1::OUTCOME_REFUSED, "100x0"));
  for (const char* kind : {"key", "button", "motion"}) EXPECT_THAT(Logged(kind), IsEmpty());
}

}  // namespace
}  // namespace steadyhand::testing
