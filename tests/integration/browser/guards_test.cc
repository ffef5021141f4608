#include <cstring>

#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "tests/integration/browser/browser_fixture.h"

namespace steadyhand::testing {
namespace {

TEST_F(BrowserTest, TheUrlPolicyHoldsForRedirectsPopUpsFramesAndDownloads) {
  Start();
  Set("url_patterns { allow: " + Quote("^" + site_.origin() + "/") + " }");
  const v1::ActionResult refused = Try(GoTo(site_.other() + "/echo"));
  EXPECT_THAT(refused, IsRefused("The URL policy forbids"));
  EXPECT_EQ(refused.refusal(), v1::REFUSAL_ACTION_POLICY_VIOLATION);
  const std::string disguised = site_.origin() + "@" + site_.other().substr(strlen("http://"));
  EXPECT_THAT(Try(GoTo(disguised)), IsRefused("The URL policy forbids"));
  Do(GoTo("/links"));
  const std::string blocked = "kept the browser from loading \"" + site_.other();
  EXPECT_THAT(Try(GoTo("/to?/to?" + site_.other() + "/echo")), IsFailed(blocked));
  EXPECT_THAT(Try(ClickOn("text=Away")), IsFailed(blocked));
  for (const char* opener :
       {"text=Away in a tab", "text=Pop up", "text=Embed", "text=Foreign report"}) {
    EXPECT_TRUE(IsSoonSaid(Try(ClickOn(opener)), blocked)) << opener;
  }
  for (const Site::Request& request : site_.Requests(site_.other())) {
    EXPECT_THAT(request.url, Not(::testing::StartsWith(site_.other())));
  }
  EXPECT_EQ(Shell("ls ~/Downloads 2>/dev/null"), "");

  Set("url_patterns { block: ':[0-9]+/form$' }");
  EXPECT_THAT(Try(GoTo("/to?/form")), IsFailed("kept the browser from loading"));
}

TEST_F(BrowserTest, SecretsCookiesHeadersAndTheTokenReachOnlyTheirSiteAndNeverTheRecord) {
  Start();
  const std::string secret = "Qz7kW <&\"'>  pXv9J";
  Set(absl::StrCat(
      "secrets { name: 'pw' value: ", Quote(secret), " origin: '", site_.origin(), "' }",
      "browser { entry_url: '/keep' url_token { parameter: 'once' value: 'token-Qz7kW' }",
      " cookies { url: '", site_.origin(), "' name: 'sid' value: 'cookie-Qz7kW' }",
      " headers { origin: '", site_.origin(), "' name: 'X-Key' value: 'header-Qz7kW' } }"));
  // The site passes the token on in a redirect, and it still stays out of the address.
  EXPECT_EQ(Do("navigate { to: DESTINATION_ENTRY }").browser().url(), site_.origin() + "/echo");
  const Site::Request entered = site_.Requests("/echo").at(0);
  EXPECT_THAT(entered.url, HasSubstr("?once=token-Qz7kW"));
  EXPECT_THAT(entered.headers, AllOf(HasSubstr("sid=cookie-Qz7kW"), HasSubstr("header-Qz7kW")));
  EXPECT_THAT(Text(), HasSubstr("sid={{secret:cookie.sid}}"));
  EXPECT_EQ(Do(Script("document.cookie")).output(), "\"\"");
  Do(GoTo("/to?" + site_.other() + "/echo?away"));
  EXPECT_THAT(site_.Requests("/echo?away").back().headers, Not(HasSubstr("Qz7kW")));

  Do(GoTo("/login"));
  EXPECT_THAT(Try(FillIn("#card", "{{secret:pw}}")),
              IsRefused("this field belongs to \"" + site_.other()));
  Do(ClickOn("#card"));
  EXPECT_THAT(Try("type_text { text: '{{secret:pw}}' }"), IsRefused("is only for pages of"));
  EXPECT_THAT(Perform("type_text { text: '{{secret:pw}}' }"), IsRefused("with a browser action"));
  EXPECT_THAT(Try(GoTo("/echo?{{secret:pw}}")), IsRefused("never goes into a URL"));
  EXPECT_THAT(site_.Notes(), IsEmpty());

  Do(FillIn("#password", "{{secret:pw}}"));
  Do(ClickOn("#user"));
  Do("type_text { text: '{{secret:pw}}' }");
  EXPECT_EQ(Do(ClickOn("text=Sign in")).browser().dialog().message(), "Hello {{secret:pw}}");
  EXPECT_EQ(Do("answer_dialog {}").browser().title(), "{{secret:pw}}");
  ExpectNote(secret + " and " + secret);
  EXPECT_EQ(Text("#user"), "{{secret:pw}}");
  EXPECT_EQ(Text("#password"), "");
  const v1::ActionResult cut = Do("read_text { root " + At("#shown") + " }");
  EXPECT_EQ(cut.omitted_output_bytes(), 5);
  const std::string rest =
      Do(absl::StrCat("read_text { root ", At("#shown"), " offset: ", cut.next_offset(), " }"))
          .output();
  EXPECT_THAT(cut.output() + rest, ::testing::EndsWith("x{{secret:pw}}"));
  EXPECT_THAT(Do("read_html {}").output(), HasSubstr("title=\"{{secret:pw}}\""));
  Do("read_html { offset: 30000 }");
  EXPECT_THAT(Do("read_page {}").output(), HasSubstr("value=\"{{secret:pw}}\""));
  Do("find { query: 'user' }");
  Do("read_console {}");
  Do("read_network {}");
  EXPECT_EQ(Do(Script("[password.value]")).output(), "[\"{{secret:pw}}\"]");
  EXPECT_THAT(Try(ClickOn("button")), IsRefused("matches 3 elements"));
  EXPECT_THAT(Perform("observe {}").observation().summary(), HasSubstr("{{secret:pw}}"));
  for (const char* part : {"Qz7k", "Xv9J"}) {
    const size_t at = record_.find(part);
    EXPECT_EQ(at, std::string::npos) << record_.substr(at - 60, 120);
  }
}

TEST_F(BrowserTest, RefusesAnActionThatWasChosenOnAPageThatHasSinceChanged) {
  Start();
  common_.mutable_browser()->clear_viewport();
  const auto on = [](const v1::ActionResult& seen) {
    return "frame_sha256: '" + seen.frame().image().sha256() + "'";
  };
  const std::string click = "click { target { point { x: 100 y: 40 } } }";
  const v1::ActionResult blank = Do("screenshot {}");
  Do(GoTo("/shifting"));
  const v1::ActionResult kept = Try(click, on(blank));
  EXPECT_THAT(kept, IsDone());
  EXPECT_THAT(Try(click, "frame_sha256: 'unknown'"), IsRefused("not among the browser's latest"));

  site_.Cue("relabel");
  ExpectNote("relabelled");
  const v1::ActionResult refused = Try(click, on(kept));
  EXPECT_THAT(refused, IsRefused("has changed at that place"));
  EXPECT_EQ(refused.refusal(), v1::REFUSAL_STALE_SCREEN);
  EXPECT_THAT(Try(ClickOn("#act"), on(kept) + " approved: true"), IsRefused("put up for approval"));
  const v1::ActionResult beside = Try("click { target { point { x: 500 y: 400 } } }", on(kept));
  EXPECT_THAT(beside, IsDone());

  site_.Cue("leave");
  ExpectNote("left");
  EXPECT_THAT(Try(ClickOn("#act"), on(beside)), IsRefused("has gone to another page"));
  EXPECT_THAT(site_.Notes(), ElementsAre("Keep", "relabelled", "left"));

  // The far corner of the default viewport is on the desktop, just above the panel.
  EXPECT_TRUE(Eventually([&] {
    Perform("screenshot {}");
    return ColourAt(1278, 765) == 0x00ff00;
  }));
}

}  // namespace
}  // namespace steadyhand::testing
