#include <set>

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "services/lib/base/files.h"
#include "services/lib/json/json.h"
#include "tests/integration/browser/browser_fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

// A headless Chromium that listens on loopback, with a page of its owner's.
class RunningBrowser {
 public:
  explicit RunningBrowser(const std::string& url)
      : child_(Must(process::Child::Start(
            {.arguments = {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                           "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
                           "--disable-background-networking", "--disable-component-update",
                           "--remote-debugging-port=0",
                           "--user-data-dir=" + profile_.path().string(), url}}))) {
    std::vector<std::string> lines;
    Eventually(
        [&] {
          lines =
              absl::StrSplit(ReadFile(profile_.path() / "DevToolsActivePort").value_or(""), '\n');
          return lines.size() > 1;
        },
        absl::Minutes(1));
    endpoint_ = "http://127.0.0.1:" + lines.at(0);
  }
  ~RunningBrowser() { child_.Stop(SIGTERM, absl::Seconds(20)); }

  const std::string& endpoint() const { return endpoint_; }
  void Kill() { child_.Stop(SIGKILL, absl::Seconds(20)); }
  std::string Pages() const { return Get("/json/list"); }
  std::string Get(const std::string& path) const {
    const std::string file = profile_.path() / "answer";
    Must(process::Run({.arguments = {"curl", "-s", "--noproxy", "*", "-o", file, endpoint_ + path}},
                      absl::Seconds(30)));
    return Must(ReadFile(file, 16 << 20));
  }

 private:
  TempDir profile_;
  process::Child child_;
  std::string endpoint_;
};

// The commands and events that the executor's source names.
std::set<std::string> NamesInUse() {
  static const RE2 kName(R"re("([A-Z]\w+\.[a-z]\w+)")re");
  std::set<std::string> names;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(SourcePath("services/executor/browser"))) {
    if (file.path().extension() != ".cc") continue;
    const std::string source = Must(ReadFile(file.path()));
    re2::StringPiece rest(source);
    for (std::string name; RE2::FindAndConsume(&rest, kName, &name);) names.insert(name);
  }
  return names;
}

// Most commands are only posted, so one that Chromium has dropped would fail unseen.
TEST(ProtocolTest, ChromiumHasEveryCommandAndEventThatIsUsed) {
  const Json protocol = Json::parse(RunningBrowser("about:blank").Get("/json/protocol"));
  std::set<std::string> lacking = NamesInUse();
  ASSERT_TRUE(lacking.contains("Fetch.enable"));
  for (const Json& domain : Member(protocol, "domains")) {
    for (const char* kind : {"commands", "events"}) {
      for (const Json& entry : Member(domain, kind)) {
        if (entry.contains("deprecated")) continue;
        lacking.erase(TextMember(domain, "domain") + "." + TextMember(entry, "name"));
      }
    }
  }
  EXPECT_THAT(lacking, IsEmpty());
}

TEST_F(BrowserTest, AnAttachedBrowserGivesEachSessionAContextOfItsOwn) {
  RunningBrowser browser(site_.origin() + "/covered");
  Start({"--cdp-endpoint", browser.endpoint()});
  EXPECT_THAT(executor_->Status().capabilities(), ElementsAre(v1::CAPABILITY_BROWSER));
  EXPECT_EQ(Do(GoTo("/orders")).browser().tabs_size(), 1);
  EXPECT_TRUE(Perform("screenshot {}").frame().of_page());
  EXPECT_EQ(ColourAt(10, 10), 0xff0000);
  EXPECT_THAT(Perform("shell { command: 'true' }"), IsRefused("no desktop"));

  const auto stub = wire::Executor::NewStub(rpc::Dial(executor_->address()));
  rpc::CallContext context({absl::Minutes(1)});
  wire::SessionKey key;
  key.set_name(session_);
  const auto frames = stub->WatchScreen(&context, key);
  v1::LiveFrame frame;
  ASSERT_TRUE(frames->Read(&frame));
  EXPECT_EQ(frame.native_size().height(), 600);
  context.TryCancel();

  Do(ClickOn("text=Pay"));
  ExpectNote("pay true");
  EXPECT_EQ(Do(Script("document.cookie = 'left=behind'; 'x'.repeat(3e6)")).output().size(),
            32 << 10);
  EXPECT_THAT(Do(GoTo("/report.csv")).browser().downloads(0).error(),
              HasSubstr("takes no downloads"));
  EXPECT_THAT(browser.Pages(), HasSubstr("/orders"));
  // This browser has its cache of pages.
  Do(GoTo("/covered"));
  EXPECT_EQ(Do(GoTo("/absent")).browser().http_status(), 404);
  EXPECT_NE(Do("navigate { to: DESTINATION_BACK }").browser().http_status(), 404);
  Do(GoTo("/orders"));

  BeginSession();
  EXPECT_TRUE(Eventually([&] { return browser.Pages().find("/orders") == std::string::npos; }));
  EXPECT_THAT(browser.Pages(), HasSubstr("/covered"));
  Do(GoTo("/echo"));
  EXPECT_THAT(Text(), Not(HasSubstr("behind")));

  browser.Kill();
  EXPECT_THAT(Try("screenshot {}"), IsFailed("The browser is gone"));
  EXPECT_THAT(Try("screenshot {}"), IsFailed("cannot reach the CDP endpoint"));
}

}  // namespace
}  // namespace steadyhand::testing
