#include <sys/socket.h>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/integration/faults/scene.h"

namespace steadyhand::testing {
namespace {

TEST(PoolTest, AnAddedReplicaGetsWorkWhileARunningSessionStaysPut) {
  Scene scene({.planners = 1, .executors = 2, .named_executors = 1});
  Hold click = scene.HoldInTurn(1, "before Perform");
  const std::string running = scene.Create("clicking1");
  click.Await();
  const std::string queued = scene.Create("clicking2");

  scene.cluster.NameExecutors(0, 2);
  EXPECT_THAT(scene.Finish(queued), Succeeded());
  EXPECT_EQ(scene.observer.ExecutorOf(queued).name(), "executor-1");
  click.Pass();
  EXPECT_THAT(scene.Finish(running), Succeeded());
  EXPECT_EQ(scene.observer.ExecutorOf(running).name(), "executor-0");
}

TEST(PoolTest, ADrainingExecutorFinishesItsSessionAlsoUnderAPlannerThatNeverKnewIt) {
  Scene scene({.planners = 1, .executors = 2, .named_executors = 1});
  Program& draining = scene.cluster.executors()[0];
  Hold click = scene.HoldInTurn(1, "before Perform");
  const std::string running = scene.Create("clicking1");
  click.Await();
  const std::string queued = scene.Create("clicking2");

  draining.Terminate();
  ASSERT_TRUE(Eventually(
      [&] { return Observer::StatusOf(draining).state() == v1::EXECUTOR_STATE_DRAINING; }));
  scene.cluster.planners()[0].Kill();
  click.Drop();
  scene.cluster.NameExecutors(1, 2);
  scene.cluster.planners()[0].Start();

  EXPECT_THAT(scene.Finish(running), Succeeded());
  EXPECT_EQ(Received(scene.observer, "clicking1"), kAllOfClicking);
  EXPECT_EQ(draining.AwaitExit(), 0);
  EXPECT_THAT(scene.Finish(queued), Succeeded());
  EXPECT_EQ(scene.observer.ExecutorOf(queued).name(), "executor-1");
}

TEST(PoolTest, AScreenshotOfSixMebibytesArrivesWholeOnEveryHop) {
  Scene scene({.script = "conversations: [{turns: [{calls: [screenshot]}, {text: Done.}]}]",
               .planners = 1,
               .timers = "{}",
               .screen = "1920x1120",
               .proxies = false});
  v1::SessionSpec spec = scene.observer.Spec("noise", {"--noise"});
  spec.mutable_desktop()->mutable_max_image_size()->set_width(1920);
  spec.mutable_desktop()->mutable_max_image_size()->set_height(1120);
  const std::string name = scene.observer.Create(spec);
  ASSERT_THAT(scene.Finish(name), Succeeded());

  const v1::BlobRef image = scene.observer.History(name, v1::Event::kBatchFinished)
                                .at(1)
                                .batch_finished()
                                .results(0)
                                .frame()
                                .image();
  EXPECT_GT(image.size_bytes(), 6 << 20);
  EXPECT_EQ(Sha256Hex(scene.observer.Blob(image)), image.sha256());
  EXPECT_GT(scene.cluster.model().Requests().back().bytes, image.size_bytes());
}

// Gives every visitor a lasting cookie, on a page that says whether they brought it.
void ServeCookies(const UniqueFd& listener, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (!process::AwaitReadable(listener.get(), absl::Milliseconds(50))) continue;
    const UniqueFd visitor(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    std::string request;
    for (char c = 0; !request.ends_with("\r\n\r\n") &&
                     process::AwaitReadable(visitor.get(), absl::Seconds(10)) &&
                     read(visitor.get(), &c, 1) == 1;) {
      request += c;
    }
    WriteAll(visitor.get(),
             absl::StrCat("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nSet-Cookie: login=1; "
                          "Max-Age=3600\r\n\r\n",
                          absl::StrContains(request, "login=1") ? "regular" : "stranger"))
        .IgnoreError();
  }
}

// The executor's own tests look for files, processes, the clipboard, held keys and the keymap.
TEST(PoolTest, ASecondSessionFindsNoCookieOfTheFirst) {
  const int port = Must(process::FreePort());
  const UniqueFd listener = ListenOn(port);
  const std::jthread server([&](const std::stop_token& stop) { ServeCookies(listener, stop); });
  const std::string visit = absl::StrCat(
      "[{name: bash, input: {command: 'chromium --headless --no-sandbox --disable-gpu "
      "--no-proxy-server --disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup "
      "--disable-background-networking --host-resolver-rules=\"MAP * ~NOTFOUND, EXCLUDE "
      "127.0.0.1\" "
      "--password-store=basic --user-data-dir=$HOME/.config/chromium --dump-dom http://127.0.0.1:",
      port, " 2>/dev/null'}}]");
  Scene scene({.script = absl::Substitute(R"(
conversations:
  - match: arrival
    turns: [{calls: $0}, {expect: stranger, calls: $0}, {expect: regular, text: Done.}]
  - match: successor
    turns: [{calls: $0}, {expect: stranger, text: Done.}]
)",
                                          visit),
               .planners = 1,
               .timers = "{}",
               .proxies = false});
  for (const char* task : {"arrival", "successor"}) {
    v1::SessionSpec spec = scene.observer.Spec(task);
    spec.mutable_tools()->add_enabled(v1::TOOL_SHELL);
    EXPECT_THAT(scene.observer.AwaitEnd(scene.observer.Create(spec)), Succeeded());
  }
}

}  // namespace
}  // namespace steadyhand::testing
