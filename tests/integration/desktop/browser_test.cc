#include <civetweb.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/files.h"
#include "services/lib/session/time.h"
#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

constexpr uint32_t kRed = 0xFF0000;
constexpr uint32_t kGreen = 0x00FF00;

// Chromium showing page.html, whose reports become files in the test's folder.
class BrowserTest : public DesktopTest {
 protected:
  void SetUp() override {
    DesktopTest::SetUp();
    LaunchChromium(absl::StrCat("http://127.0.0.1:", Serve(), "/"));
    ASSERT_EQ(AwaitFile("loaded", "yes"), "yes");
    ASSERT_TRUE(Eventually([&] { return Lamp(Do(Action("wait {}"))) == kRed; }));
  }

  static uint32_t Lamp(const executor::Performed& performed) {
    return Picture(performed).At(905, 205);
  }

 private:
  int Serve() {
    std::array<const char*, 5> options = {"listening_ports", "127.0.0.1:0", "num_threads", "8",
                                          nullptr};
    const mg_callbacks callbacks = {};
    web_server_.reset(mg_start(&callbacks, nullptr, options.data()));
    if (web_server_ == nullptr) throw std::runtime_error("cannot serve the page");
    mg_set_request_handler(web_server_.get(), "/", Handle, this);
    mg_server_port port = {};
    mg_get_server_ports(web_server_.get(), 1, &port);
    return port.port;
  }

  static int Handle(mg_connection* connection, void* test) {
    const mg_request_info& request = *mg_get_request_info(connection);
    if (request.request_method != std::string("POST")) {
      mg_send_mime_file(connection, SourcePath("tests/integration/desktop/page.html").c_str(),
                        "text/html");
      return 200;
    }
    std::string body(request.content_length, '\0');
    body.resize(std::max(mg_read(connection, body.data(), body.size()), 0));
    const absl::Status written =
        WriteFile(static_cast<BrowserTest*>(test)->PathOf(request.local_uri + 1), body);
    EXPECT_TRUE(written.ok()) << written;
    mg_send_http_ok(connection, "text/plain", 0);
    return 200;
  }

  std::unique_ptr<mg_context, void (*)(mg_context*)> web_server_ = {nullptr, mg_stop};
};

TEST_F(BrowserTest, AFieldHoldsExactlyWhatWasSentEveryTime) {
  Do(Click(100, 80));
  std::string expected;
  for (int i = 0; i < 50; ++i) {
    Do(Type("今天天气很好"));
    expected += "今天天气很好";
  }
  ASSERT_EQ(AwaitFile("field", expected), expected);

  std::mt19937 random(4);
  for (const char* layout : {"us", "it", "ru"}) {
    RunTool({"setxkbmap", layout});
    const std::string text = "Report\n--help ok 🙂 @#" + RandomText(random, 200);
    Do(Press("ctrl+a"));
    Do(Type(text));
    ASSERT_EQ(AwaitFile("field", text), text) << layout;
  }

  Do(Press("ctrl+a"));
  const std::string same_key(300, '0');
  Do(Type(same_key));
  ASSERT_EQ(AwaitFile("field", same_key), same_key);

  // Not one key throughout: its presses come evenly, and leave the page no gap in which to report.
  std::string digits;
  while (digits.size() < 50'000) digits += "12";
  Do(Press("ctrl+a"));
  // On a busy machine the page falls behind the browser, which answers the pings. So the backlog
  // needs a bound that does not depend on the page's reports.
  const absl::Time latest_stop = absl::Now() + absl::Seconds(3);
  const executor::Performed stopped = StopWhen(Type(digits), [&] {
    return absl::Now() > latest_stop ||
           ReadFile(PathOf("field")).value_or("").starts_with(digits.substr(0, 300));
  });
  size_t sent = 0;
  ASSERT_EQ(std::sscanf(stopped.result.message().c_str(), "stopped on request, after %zu", &sent),
            1);
  EXPECT_EQ(AwaitFile("field", digits.substr(0, sent)).size(), sent);
}

TEST_F(BrowserTest, ThePageSeesADropADoubleClickAndExactNotches) {
  Do(Action("drag { path { point { x: 100 y: 430 } } path { point { x: 700 y: 430 } } }"));
  EXPECT_EQ(AwaitFile("dropped", "card"), "card");
  Do(Action("click { target { point { x: 100 y: 630 } } count: 2 }"));
  EXPECT_EQ(AwaitFile("clicks", "1,2"), "1,2");
  Do(Action("scroll { down: 3 }"));
  EXPECT_EQ(AwaitFile("notches", "3"), "3");
}

TEST_F(BrowserTest, SettlingOutwaitsFeedbackButNotCaretsOrSpinners) {
  // A page that is still being painted would pass for the click's effect.
  ASSERT_TRUE(Eventually([&] {
    const auto picture = [&](const char* action) {
      return Do(Action(action)).result.frame().image().sha256();
    };
    const std::string before = picture("screenshot {}");
    return picture("wait { duration { seconds: 1 } }") == before;
  }));
  // By default, a button that has only changed its shade gets well over 300 ms to do more.
  EXPECT_GE(FromProto(Do(Click(100, 330)).result.duration()), absl::Milliseconds(400));

  // A busy machine may need longer than that to paint.
  view_.settle.mutable_first_change()->set_seconds(2);
  Do(Click(100, 80));
  const executor::Performed blinking = Do(Action("key_up { keys: 'a' }"));
  EXPECT_EQ(blinking.result.settling(), v1::SETTLING_UNCHANGED);

  // The field loses its ring and the button changes shade long before the lamp lights.
  const executor::Performed late = Do(Click(100, 230));
  EXPECT_EQ(Lamp(late), kGreen);
  EXPECT_EQ(late.result.settling(), v1::SETTLING_SETTLED);

  view_.settle.mutable_quiet()->set_seconds(1);
  view_.settle.mutable_timeout()->set_seconds(30);
  const executor::Performed spinning = Do(Click(350, 230));
  EXPECT_THAT(spinning, Ended(v1::OUTCOME_DONE, "spinner"));
  EXPECT_EQ(spinning.result.settling(), v1::SETTLING_SETTLED);

  // Longer than a busy machine goes without painting.
  view_.settle.mutable_quiet()->set_seconds(3);
  view_.settle.mutable_timeout()->set_seconds(4);
  EXPECT_EQ(Do(Click(600, 230)).result.settling(), v1::SETTLING_STILL_CHANGING);
}

}  // namespace
}  // namespace steadyhand::testing
