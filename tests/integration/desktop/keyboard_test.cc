#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/executor/x11/connection.h"
#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/freeze.h"

namespace steadyhand::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class KeyboardTest : public DesktopTest {
 protected:
  std::string Keysyms() const { return RunTool({"xmodmap", "-pke"}); }
};

TEST_F(KeyboardTest, TypesAnyTextUnderAnyLayoutAndLeavesTheLayoutAsItWas) {
  StartLogger();
  std::mt19937 random(1);
  std::string expected;
  for (const char* layout :
       {"us", "us(dvorak)", "it", "fr", "de(neo)", "us(intl)", "ru", "ru,us,gr"}) {
    RunTool({"setxkbmap", layout});
    const std::string keysyms = Keysyms();
    std::string text = "Report\n-12.5\t--help ok 🙂 ";
    for (char c = ' '; c <= '~'; ++c) text += c;
    text += RandomText(random, 150);
    Do(Type(text));
    expected += text;
    ASSERT_EQ(LoggedText(), Quote(expected)) << layout;
    EXPECT_EQ(Keysyms(), keysyms) << layout;
  }
}

TEST_F(KeyboardTest, TypesInTheSecondGroupWithCapsLockOnAndLeavesBothAsTheyWere) {
  RunTool({"setxkbmap", "us,de", "-option", "grp:sclk_toggle"});
  StartLogger();
  Do(Press("ISO_Next_Group"));
  Do(Press("capslock"));
  Do(Type("Hello zyé Ж"));
  Do(Press("a"));
  EXPECT_EQ(LoggedText(), Quote("Hello zyé ЖA"));
  EXPECT_THAT(RunTool({"xset", "q"}), ::testing::ContainsRegex("Group 2: +on"));
}

TEST_F(KeyboardTest, AKeyThatComesTwiceDoesNotLookLikeOneThatIsHeld) {
  StartLogger({"--drop-repeats"});
  Do(Type("1000000\t\tAAaa ééé"));
  Do(Action("press_keys { keys: 'x' repeat: 5 }"));
  EXPECT_EQ(LoggedText(), Quote("1000000\t\tAAaa éééxxxxx"));
}

TEST_F(KeyboardTest, EveryKindOfLineBreakIsOneReturn) {
  StartLogger();
  Do(Type("a\r\nb\nc\rd"));
  EXPECT_EQ(LoggedText(), Quote("a\nb\nc\nd"));
  EXPECT_THAT(Logged("key-down Return"), ::testing::SizeIs(3));
}

TEST_F(KeyboardTest, ATerminalGetsTheExactText) {
  Launch(
      {"xterm", "-u8", "-e", "sh", "-c", "stty -icanon; : > $0; exec cat > $0", PathOf("typed")});
  ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(PathOf("typed")); }));
  std::mt19937 random(2);
  std::string expected;
  for (const char* layout : {"us", "us(dvorak)", "it"}) {
    RunTool({"setxkbmap", layout});
    const std::string text = "Report\n-12.5 --help ok 🙂 a_b (c|d) $5 @#" + RandomText(random, 300);
    Do(Type(text));
    expected += text;
    ASSERT_EQ(AwaitFile("typed", expected), expected) << layout;
  }
}

TEST_F(KeyboardTest, AGraphicalEditorGetsTheExactTextAndShortcutsUnderARussianLayout) {
  Must(WriteFile(PathOf("note.txt"), "old text"));
  RunTool({"setxkbmap", "ru"});
  Launch({"mousepad", "--disable-server", PathOf("note.txt")});
  std::mt19937 random(3);
  const std::string text = "one\ntwo\r\nok 🙂" + RandomText(random, 300);
  std::string expected = text;
  std::erase(expected, '\r');
  Do(Press("ctrl+A"));
  Do(Type(text));
  Do(Press("ctrl+s"));
  EXPECT_EQ(AwaitFile("note.txt", expected), expected);
}

TEST_F(KeyboardTest, CommonSpellingsPressTheKeysTheyName) {
  StartLogger();
  for (const char* chord : {"pagedown", "Page_Down", "PageDown", "arrowdown", "enter", "ctrl+A",
                            "ctrl++", "shift+tab", "F20"}) {
    Do(Press(chord));
  }
  EXPECT_THAT(Logged("key-down"),
              ElementsAre(R"(key-down Next - "")", R"(key-down Next - "")", R"(key-down Next - "")",
                          R"(key-down Down - "")", R"(key-down Return - "\n")",
                          R"(key-down Control_L - "")", R"(key-down a ctrl "")",
                          R"(key-down Control_L - "")", R"(key-down Shift_L ctrl "")",
                          R"(key-down plus ctrl+shift "")", R"(key-down Shift_L - "")",
                          R"(key-down ISO_Left_Tab shift "")", R"(key-down F20 - "")"));
  EXPECT_EQ(Logged("key-up").size(), Logged("key-down").size());
}

TEST_F(KeyboardTest, RepeatsAChordExactly) {
  StartLogger();
  Do(Action("press_keys { keys: ['shift', 'é'] repeat: 25 }"));
  EXPECT_THAT(Logged("key-down Eacute shift"), ::testing::SizeIs(25));
}

TEST_F(KeyboardTest, AHeldKeyOutlastsChordsAndRefusesTypingUntilItIsReleased) {
  StartLogger();
  Do(Action("key_down { keys: 'ctrl' }"));
  Do(Press("ctrl+b"));
  Do(Press("c"));
  EXPECT_THAT(Try(Type("abc")), Ended(v1::OUTCOME_REFUSED, "Release Control_L first"));
  Do(Action("key_up { keys: 'Control' }"));
  EXPECT_FALSE(computer_->ReleaseHeldInput());
  EXPECT_THAT(Logged("key"),
              ElementsAre(R"(key-down Control_L - "")", R"(key-down b ctrl "")", "key-up b",
                          R"(key-down c ctrl "")", "key-up c", "key-up Control_L"));
}

TEST_F(KeyboardTest, ReleasesHeldInputOnRequestAndWhenDestroyed) {
  StartLogger();
  Do(Action("key_down { keys: 'ctrl' }"));
  Do(Action("button_down {}"));
  EXPECT_TRUE(computer_->ReleaseHeldInput());
  EXPECT_THAT(Logged("key-up"), ElementsAre("key-up Control_L"));
  EXPECT_THAT(Logged("button-up 1"), ::testing::SizeIs(1));
  Do(Action("key_down { keys: 'shift' }"));
  computer_.reset();
  EXPECT_TRUE(Eventually([&] { return !LoggedSoFar("key-up Shift_L").empty(); }));
}

TEST_F(KeyboardTest, ConnectingUndoesWhatAKilledClientLeftBehind) {
  StartLogger();
  const std::string keysyms = Keysyms();
  {
    const auto killed = Must(executor::ConnectToX11(options_));
    for (const char* name : {"ctrl", "x", "ж"})
      Must(killed->SetKey(Must(keys::ParseKey(name)), executor::Stroke::kDown));
    Must(killed->SetButton(executor::Button::kRight, executor::Stroke::kDown));
  }
  EXPECT_NE(Keysyms(), keysyms);
  EXPECT_THAT(Try(Type("abc")), Ended(v1::OUTCOME_REFUSED, "holding a modifier"));
  Connect();
  Do(Type("abc"));
  EXPECT_EQ(LoggedText(), Quote("abc"));
  EXPECT_THAT(Logged("key-up"), Contains("key-up x"));
  EXPECT_THAT(Logged("button-up 3"), ::testing::SizeIs(1));
  EXPECT_EQ(Keysyms(), keysyms);
}

TEST_F(KeyboardTest, HearsAQtApplicationsAnswerToAPing) {
  StartLogger({"--qt-ping"});
  const std::string several_batches(100, 'q');
  EXPECT_EQ(Do(Type(several_batches)).result.settling(), v1::SETTLING_SETTLED);
  EXPECT_EQ(LoggedText(), Quote(several_batches));
}

TEST_F(KeyboardTest, AStopEndsTypingAndSaysExactlyHowMuchArrived) {
  StartLogger({"--key-delay-ms", "5"});
  const executor::Performed stopped =
      StopWhen(Type(std::string(20'000, 'x')), [&] { return LoggedSoFar("key-down").size() > 50; });
  const size_t arrived = Logged("key-down").size();
  EXPECT_THAT(stopped,
              Ended(v1::OUTCOME_FAILED, absl::StrCat("after ", arrived, " of 20000 characters")));
  EXPECT_LT(arrived, 2000);
  EXPECT_EQ(Logged("key-up").size(), arrived);
  EXPECT_TRUE(stopped.picture.has_value());
}

TEST_F(KeyboardTest, AStoppedHoldEndsOnceTheApplicationHasReadTheRelease) {
  StartLogger({"--key-delay-ms", "100"});
  EXPECT_THAT(StopWhen(Action("press_keys { keys: ['ctrl', 'shift'] hold { seconds: 300 } }"),
                       [&] { return !LoggedSoFar("key-down").empty(); }),
              Ended(v1::OUTCOME_FAILED, "of 300 s"));
  EXPECT_THAT(LoggedSoFar("key-up"), ElementsAre("key-up Shift_L", "key-up Control_L"));
}

TEST_F(KeyboardTest, AnApplicationThatWasFrozenStillGetsTheRightCharacters) {
  StartLogger();
  const std::string keysyms = Keysyms();
  Do(Press("ж"));
  Freeze(programs_.back());
  view_.settle.mutable_timeout()->set_nanos(100'000'000);
  EXPECT_THAT(Try(Press("é")), Ended(v1::OUTCOME_DONE, "busy"));
  programs_.back().Signal(SIGCONT);
  EXPECT_EQ(LoggedText(), Quote("жé"));
  EXPECT_EQ(Keysyms(), keysyms);
}

TEST_F(KeyboardTest, AKeyboardWithoutUnusedKeysSaysHowFarTypingGot) {
  std::vector<std::string> fill = {"xmodmap"};
  const std::vector<std::string> keys = absl::StrSplit(Keysyms(), '\n');
  for (const std::string& key : keys) {
    if (key.ends_with('=')) fill.insert(fill.end(), {"-e", key + " F30"});
  }
  RunTool(fill);
  StartLogger();
  EXPECT_THAT(Try(Type("ж")), Ended(v1::OUTCOME_REFUSED, "no unused key"));
  EXPECT_THAT(Logged("key"), IsEmpty());
  EXPECT_THAT(Try(Type("abж")), Ended(v1::OUTCOME_FAILED, "after 2 of 3 characters"));
  EXPECT_EQ(LoggedText(), Quote("ab"));
}

// Otherwise the window manager would be reloading its shortcuts while the first one is pressed.
TEST_F(KeyboardTest, TheFirstKeyAnnouncesNoNewKeymap) {
  const executor::x11::XcbConnection watcher(xcb_connect(options_.display.c_str(), nullptr));
  ASSERT_EQ(xcb_connection_has_error(watcher.get()), 0);
  Do(Press("shift"));
  const executor::x11::Reply<xcb_get_input_focus_reply_t> round_trip(
      xcb_get_input_focus_reply(watcher.get(), xcb_get_input_focus(watcher.get()), nullptr));
  const executor::x11::Reply<xcb_generic_event_t> event(xcb_poll_for_event(watcher.get()));
  EXPECT_EQ(event, nullptr);
}

}  // namespace
}  // namespace steadyhand::testing
