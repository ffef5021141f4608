#include <csignal>
#include <future>
#include <sstream>
#include <thread>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/files.h"
#include "tests/integration/browser/browser_fixture.h"

namespace steadyhand::testing {
namespace {

// Chromium's own processes rewrite their command lines, so they are told by their flags.
void FindWith(pid_t parent, const std::string& flag, std::vector<pid_t>& found) {
  std::error_code ended;
  for (const auto& thread :
       std::filesystem::directory_iterator(absl::StrCat("/proc/", parent, "/task"), ended)) {
    std::istringstream children(ReadFile(thread.path() / "children").value_or(""));
    for (pid_t child = 0; children >> child;) {
      const std::string command = ReadFile(absl::StrCat("/proc/", child, "/cmdline")).value_or("");
      if (absl::StrContains(command, flag)) found.push_back(child);
      FindWith(child, flag, found);
    }
  }
}

// Those of the executor's descendants, zombies included, whose command line has `flag`.
std::vector<pid_t> ProcessesWith(ExecutorProcess& executor, const std::string& flag) {
  std::vector<pid_t> found;
  FindWith(executor.child().pid(), flag, found);
  return found;
}

TEST_F(BrowserTest, NothingHangsOnAPageThatNeverGoesQuietArrivesOrAnswers) {
  Start();
  Do(GoTo("/links"));
  const v1::ActionResult polled =
      Try(ClickOn("text=Poll"), "browser { settle_timeout { seconds: 1 } }");
  EXPECT_THAT(polled, IsDone());
  EXPECT_EQ(polled.settling(), v1::SETTLING_STILL_CHANGING);
  EXPECT_NE(Do("press_keys { keys: 'shift' }").settling(), v1::SETTLING_STILL_CHANGING);

  const std::string hasty = "browser { navigation_timeout { seconds: 0 nanos: 500000000 } }";
  EXPECT_THAT(Try(GoTo("/hang?2"), hasty), IsFailed("did not begin to arrive within 500ms"));
  EXPECT_THAT(Try(ClickOn("text=Endless"), hasty), IsFailed("did not begin to arrive"));
  EXPECT_THAT(Text(), HasSubstr("Endless"));

  // A fence ends an action that waits for a frozen page, and the tab can still be closed.
  const wire::PerformRequest stuck =
      Request("browser { " + Script("note('frozen'); for (;;);") + " }");
  auto running = std::async(std::launch::async, [&] { return executor_->Perform(stuck); });
  ExpectNote("frozen");
  const wire::BatchReport fenced = Must(executor_->Fence(batches_->lease()));
  EXPECT_THAT(fenced.results(0), IsFailed("The action was stopped. Input may have been sent."));
  running.wait();
  Set("lease { epoch: 2 }");
  Do("tab_id: 'tab_1' close_tab {}");
  EXPECT_EQ(Do(GoTo("/form")).browser().title(), "Form");
}

TEST_F(BrowserTest, AMovingElementIsNotTakenForStillWhenDrawingStalls) {
  Start();
  Do(GoTo("/covered"));
  const pid_t drawer = ProcessesWith(*executor_, "--type=gpu-process").at(0);
  const std::jthread stutter([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      kill(drawer, SIGSTOP);
      absl::SleepFor(absl::Milliseconds(450));
      kill(drawer, SIGCONT);
      absl::SleepFor(absl::Milliseconds(100));
    }
  });
  EXPECT_THAT(Try(ClickOn("#restless"), "browser { element_timeout { seconds: 4 } }"),
              IsRefused("keeps moving"));
}

TEST_F(BrowserTest, AKilledTabOrBrowserIsReportedAndStartsAfreshWithoutLeftovers) {
  Start();
  const size_t idle_processes = ProcessesWith(*executor_, "").size();
  Set(absl::StrCat("browser { entry_url: '/echo' url_token { parameter: 'once' value: 'token-1' }",
                   " cookies { url: '", site_.origin(), "' name: 'sid' value: 'cookie-1' } }"));
  Do(GoTo("/form"));
  for (const pid_t renderer : ProcessesWith(*executor_, "--type=renderer")) kill(renderer, SIGKILL);
  EXPECT_THAT(Try("read_text {}"), IsFailed("has crashed"));
  EXPECT_EQ(Do("navigate { to: DESTINATION_RELOAD }").browser().title(), "Form");
  for (const pid_t renderer : ProcessesWith(*executor_, "--type=renderer")) kill(renderer, SIGKILL);
  EXPECT_THAT(Try(ClickOn("text=Send")), IsFailed("No input was sent"));
  Do("navigate { to: DESTINATION_ENTRY }");

  const wire::PerformRequest loading = Request("browser { " + GoTo("/hang") + " }");
  auto running = std::async(std::launch::async, [&] { return executor_->Perform(loading); });
  ASSERT_TRUE(Eventually([&] { return !site_.Requests("/hang").empty(); }));
  kill(ProcessesWith(*executor_, "--remote-debugging-pipe").at(0), SIGKILL);
  const wire::BatchReport cut_off = Must(running.get());
  EXPECT_THAT(cut_off.results(0),
              IsFailed("The browser is gone: it has ended. Input may have been sent."));
  EXPECT_EQ(cut_off.desktop_lost(), "");

  EXPECT_EQ(Do("navigate { to: DESTINATION_ENTRY }").browser().tab_id(), "tab_2");
  const std::vector<Site::Request> entries = site_.Requests("/echo");
  ASSERT_EQ(entries.size(), 2);
  EXPECT_EQ(entries[0].url, site_.origin() + "/echo?once=token-1");
  EXPECT_EQ(entries[1].url, site_.origin() + "/echo");
  EXPECT_THAT(entries[1].headers, HasSubstr("Cookie: sid=cookie-1"));

  kill(ProcessesWith(*executor_, "--remote-debugging-pipe").at(0), SIGKILL);
  EXPECT_TRUE(Eventually([&] { return ProcessesWith(*executor_, "").size() == idle_processes; }));
  EXPECT_THAT(Try("screenshot {}"),
              IsFailed("No input was sent. The next browser action starts it"));
  Do("screenshot {}");
  BeginSession();
  EXPECT_THAT(ProcessesWith(*executor_, "chromium"), IsEmpty());
}

}  // namespace
}  // namespace steadyhand::testing
