#include "tests/integration/contract/executor/vnc_executor.h"

#include <future>

#include <absl/strings/match.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/integration/contract/x_stages.h"

namespace steadyhand::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

MATCHER_P2(HasOutcome, outcome, words, "") {
  *result_listener << arg.ShortDebugString();
  return arg.outcome() == outcome && absl::StrContains(arg.message(), words);
}

TEST(VncExecutorTest, DoesWhatVncCanAndRefusesTheRest) {
  TigerStage stage;
  VncExecutor executor(stage, {});
  executor.BeginSession();
  const auto capabilities = executor.Status().capabilities();
  EXPECT_THAT(capabilities, Contains(v1::CAPABILITY_COMPUTER));
  for (const v1::Capability lacked : {v1::CAPABILITY_PROGRAMS, v1::CAPABILITY_FILES,
                                      v1::CAPABILITY_BROWSER, v1::CAPABILITY_WINDOWS}) {
    EXPECT_THAT(capabilities, Not(Contains(lacked)));
  }
  for (const char* action :
       {"launch { command: 'xterm' }", "shell { command: 'true' }", "view_file { path: '/a' }",
        "browser {}", "paste { text: '5 €' }", "type_text { text: 'café' }",
        "click { target { point { x: 1 y: 2 } } button: BUTTON_FORWARD }"}) {
    EXPECT_THAT(executor.Perform(action), HasOutcome(v1::OUTCOME_REFUSED, "VNC")) << action;
  }
  const v1::ActionResult typed = executor.Perform("type_text { text: 'Ok' }");
  EXPECT_THAT(typed, HasOutcome(v1::OUTCOME_DONE, ""));
  EXPECT_EQ(stage.AwaitText("Ok"), Quote("Ok"));
  EXPECT_THAT(stage.Lines("motion 1 2"), ElementsAre());

  EXPECT_THAT(executor.Perform("paste { text: 'café' }"), HasOutcome(v1::OUTCOME_DONE, ""));
  EXPECT_EQ(stage.Paste(), "café");
  EXPECT_THAT(stage.AwaitLines("key-down v", 1), ElementsAre("key-down v ctrl"));
  EXPECT_THAT(executor.Perform("observe {}"), HasOutcome(v1::OUTCOME_DONE, ""));
}

TEST(VncExecutorTest, KeepsItsLeaseOverABreakAndNeverRepeatsInput) {
  TigerStage stage;
  VncExecutor executor(stage, {"--vnc-reconnect-timeout", "50s"});
  executor.BeginSession();
  ASSERT_THAT(executor.Perform("key_down { keys: 'ctrl' }"), HasOutcome(v1::OUTCOME_DONE, ""));

  // The server stays away for more than one try.
  stage.link = Link::kRefusing;
  ASSERT_TRUE(Eventually([&] { return stage.refusals > 0; }));
  auto report = std::async([&] { return executor.Report("type_text { text: 'abc' }"); });
  ASSERT_TRUE(Eventually([&] { return stage.refusals > 3; }));
  stage.link = Link::kUp;
  const wire::BatchReport interrupted = report.get();
  EXPECT_EQ(interrupted.desktop_lost(), "");
  EXPECT_THAT(interrupted.results(0), HasOutcome(v1::OUTCOME_REFUSED, "released the keys"));
  EXPECT_THAT(executor.Perform("type_text { text: 'abc' }"), HasOutcome(v1::OUTCOME_DONE, ""));
  EXPECT_EQ(stage.AwaitText("abc"), Quote("abc"));

  stage.ForgetLog();
  std::string text;
  for (int number = 0; number < 1000; ++number) absl::StrAppend(&text, number, ",");
  report = std::async([&] { return executor.Report("type_text { text: '" + text + "' }"); });
  stage.AwaitLines("key-down", 3);
  stage.refusals = 0;
  stage.link = Link::kRefusing;
  ASSERT_TRUE(Eventually([&] { return stage.refusals > 2; }));
  stage.link = Link::kUp;
  EXPECT_THAT(report.get().results(0), HasOutcome(v1::OUTCOME_UNKNOWN, "characters were sent"));
  executor.EndSession();

  executor.BeginSession();
  EXPECT_THAT(executor.Perform("press_keys { keys: 'F9' }"), HasOutcome(v1::OUTCOME_DONE, ""));
  stage.AwaitLines("key-up F9", 1);
  const std::string arrived = stage.AwaitText("");
  EXPECT_LT(arrived.size(), text.size());
  EXPECT_EQ(arrived, Quote(text.substr(0, arrived.size() - 2)));
}

TEST(VncExecutorTest, ShowsAFailedResetAndWaitsForTheServerAfterAGoodOne) {
  TigerStage stage;
  const TempDir folder;
  const std::string script = folder.path() / "reset";
  const std::string resets = folder.path() / "resets";
  Must(WriteFile(script, "echo \"no snapshot of $STEADYHAND_VNC\" >&2; exit 3"));
  VncExecutor executor(stage,
                       {"--reset-command", "source " + script, "--vnc-reconnect-timeout", "1ms"},
                       absl::StrCat("127.0.0.1:", Must(process::FreePort())));
  const auto comes_to_show = [&](const std::string& words) {
    return Eventually([&] { return absl::StrContains(executor.Status().problem(), words); });
  };
  ASSERT_TRUE(comes_to_show("status 3"));
  EXPECT_THAT(executor.Status().problem(), HasSubstr("no snapshot of " + stage.options.address));

  stage.link = Link::kRefusing;
  Must(WriteFile(script, "echo reset >>" + resets));
  ASSERT_TRUE(comes_to_show("the VNC server at"));
  stage.link = Link::kUp;
  executor.BeginSession();
  EXPECT_EQ(executor.Status().problem(), "");
  EXPECT_EQ(Must(ReadFile(resets)), "reset\n");
  executor.Screenshot();
  executor.EndSession();
  executor.BeginSession();
  EXPECT_EQ(Must(ReadFile(resets)), "reset\nreset\n");

  VncExecutor hanging(stage, {"--reset-command", "sleep 1000", "--reset-timeout", "100ms"},
                      absl::StrCat("127.0.0.1:", Must(process::FreePort())));
  EXPECT_TRUE(Eventually(
      [&] { return absl::StrContains(hanging.Status().problem(), "did not end within 100ms"); }));
}

}  // namespace
}  // namespace steadyhand::testing
