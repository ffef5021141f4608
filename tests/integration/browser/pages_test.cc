#include "tests/integration/browser/browser_fixture.h"

namespace steadyhand::testing {
namespace {

constexpr char kImpatient[] = "browser { element_timeout { seconds: 0 nanos: 1 } }";

TEST_F(BrowserTest, ReadsAndClicksAClientRenderedPageWithAFrameAndAShadowTree) {
  Start();
  EXPECT_THAT(executor_->Status().capabilities(), Contains(v1::CAPABILITY_BROWSER));
  EXPECT_THAT(executor_->Descendants("chromium"), IsEmpty());
  const v1::ActionResult opened = Do(GoTo("/orders"));
  EXPECT_EQ(opened.settling(), v1::SETTLING_SETTLED);
  EXPECT_EQ(opened.browser().url(), site_.origin() + "/orders");
  EXPECT_EQ(opened.browser().title(), "Orders");
  EXPECT_EQ(opened.browser().http_status(), 200);
  EXPECT_EQ(opened.frame().native_size().height(), 600);
  EXPECT_EQ(ColourAt(10, 10), 0xff0000);
  EXPECT_EQ(Text(),
            "Orders\n42 orders\nRefund Refund all Edit Edit\nItem\tPrice\nTea\t3 EUR\n"
            "In the shadow\nSlotted words Ship\nIn the frame\nPay");
  EXPECT_EQ(Text("#count"), "42 orders");
  EXPECT_THAT(Do("read_html {}").output(),
              AllOf(HasSubstr("<p hidden=\"\">Hidden words</p>"), HasSubstr("<p>In the shadow</p>"),
                    HasSubstr("<p>In the frame</p>")));

  Do("click { target " + At("text=Refund") + " modifiers: 'shift' }");
  Do(ClickOn("order-card button"));
  Do(ClickOn("role=button[name=Pay]"));
  EXPECT_THAT(Try(ClickOn("text=Edit")), IsRefused("matches 2 elements: 1: button \"Edit\" [ref_"));
  Do("click { target { selector: 'text=Edit' match: 2 } }");
  EXPECT_THAT(site_.Notes(), ElementsAre("refund true true", "shadow", "pay true", "second"));
  EXPECT_THAT(Try(ClickOn("p >")), IsRefused("is not a selector"));
  EXPECT_THAT(Try(ClickOn("#none"), kImpatient), IsRefused("Nothing matches"));

  const std::string tree = Do("read_page {}").output();
  EXPECT_THAT(tree, AllOf(HasSubstr("heading \"Orders\""), HasSubstr("button \"Ship\""),
                          HasSubstr("text \"In the frame\""), Not(HasSubstr("Hidden"))));
  EXPECT_THAT(Do("read_page { interactive_only: true }").output(), Not(HasSubstr("heading")));
  EXPECT_THAT(Do("read_page { root " + At("order-card") + " }").output(),
              AllOf(HasSubstr("Ship"), Not(HasSubstr("Refund"))));
  const std::string card = RefAfter(tree, "textbox \"Card\"");
  EXPECT_THAT(Do("find { query: 'card field' }").output(),
              ::testing::StartsWith("textbox \"Card\" [" + card));
  Do("fill { target { ref: '" + card + "' } value: '4242' }");
  ExpectNote("card 4242");

  EXPECT_THAT(Do("read_console {}").output(), HasSubstr("warning: low on tea"));
  EXPECT_THAT(Do("read_network {}").output(),
              HasSubstr("GET " + site_.origin() + "/slow (Fetch) 200"));
  EXPECT_EQ(Do(Script("const n = await Promise.resolve(2); ({n, half: '\\ud800'})")).output(),
            "{\"n\":2,\"half\":\"\uFFFD\"}");
  EXPECT_THAT(Try(Script("nothing()")), IsFailed("ReferenceError"));

  const v1::Frame whole = Do("screenshot { full_page: true }").frame();
  EXPECT_GT(whole.size().height(), 1400);
  EXPECT_EQ(ColourAt(10, whole.size().height() - 10), 0x0000ff);
  Set("page_image_size { width: 400 height: 300 }");
  EXPECT_LE(Do("screenshot { full_page: true }").frame().size().height(), 300);
  Do("scroll_to { target " + At("#banner") + " }");
  EXPECT_EQ(Do("zoom { region { x: 0 y: 0 width: 100 height: 50 } }").frame().size().height(), 200);
  EXPECT_EQ(ColourAt(399, 199), 0xff0000);

  Do("navigate { to: DESTINATION_RELOAD }");
  EXPECT_THAT(Try("click { target { ref: '" + card + "' } }"), IsRefused("is stale"));
  EXPECT_EQ(Do(GoTo("/missing")).browser().http_status(), 404);
  EXPECT_EQ(Do("navigate { to: DESTINATION_BACK }").browser().title(), "Orders");
  EXPECT_THAT(Try(GoTo("file:///etc/hostname")), IsRefused("is not an http://"));
}

TEST_F(BrowserTest, FillsTypesDragsAndUploadsOrSaysWhatIsInTheWay) {
  Start();
  Do(GoTo("/form"));
  Do(FillIn("role=textbox[name=Name]", "Zoë'); \\"));
  Do("press_keys { keys: ['ctrl', 'a'] }");
  Do("type_text { text: 'Hi é🙂!' }");
  EXPECT_EQ(Text("[name=name]"), "Hi é🙂!");
  EXPECT_EQ(Text("#keys"), "ShiftLeft ControlLeft KeyA KeyH KeyI Space Digit1");
  Do(FillIn("textarea", "a\nb"));
  Do(FillIn("select", "Large"));
  Do(FillIn("text=Gift", "true"));
  Do(FillIn("[name=day]", "2031-02-03"));
  Do(ClickOn("[name=name]"));
  Do("press_keys { keys: 'enter' }");
  ExpectNote("name=Hi+%C3%A9%F0%9F%99%82%21&remarks=a%0Ab&size=l&gift=on&day=2031-02-03");
  Do(FillIn("#editor", "Final"));
  EXPECT_EQ(Text("#editor"), "Final");
  Do(Script("onkeydown = (e) => console.log(e.code, e.location, e.keyCode, null, undefined)"));
  Do("press_keys { keys: ['Shift_R', 'KP_Add'] }");
  Do("press_keys { keys: 'KP_7' }");
  EXPECT_THAT(Do("read_console {}").output(),
              HasSubstr("log: ShiftRight 2 16 null undefined\nlog: NumpadAdd 3 107 null undefined\n"
                        "log: Numpad7 3 103 null undefined\n"));
  EXPECT_EQ(Text("#editor"), "Final+7");
  EXPECT_THAT(Try(Script("Object.fromEntries(Array(2001).fill(0).entries())")),
              IsFailed("Ask for less"));
  EXPECT_THAT(Try(FillIn("select", "Huge")), IsRefused("It has \"Small\", \"Large\""));
  EXPECT_THAT(Try(FillIn("#short", "four")), IsRefused("at most 3 characters"));
  EXPECT_THAT(Try(FillIn("#loud", "hush")), IsFailed("now holds \"HUSH\""));
  EXPECT_THAT(Try("press_keys { keys: 'hyperdrive' }"), IsRefused("unknown key"));

  Do("drag { path " + At("#card") + " path " + At("#bin") + " }");
  ExpectNote("dropped card");
  Do("click { target " + At("#pad") + " count: 2 }");
  ExpectNote("double");
  Do("button_down { button: BUTTON_MIDDLE }");
  Do("button_up { button: BUTTON_MIDDLE }");
  ExpectNote("up 1");

  Shell("printf one > a.txt; printf two > b.txt");
  Do("upload { target " + At("#file") + " paths: 'a.txt' }");
  ExpectNote("a.txt: one");
  Do("upload { target " + At("text=Attach") + " paths: 'b.txt' }");
  ExpectNote("b.txt: two");
  EXPECT_THAT(Try("upload { target " + At("#file") + " paths: 'c.txt' }"), IsRefused("not a file"));
  Do("scroll { target { point { x: 400 y: 400 } } down: 3 }");
  EXPECT_TRUE(Eventually([&] { return Do(Script("scrollY")).output() == "300"; }));

  Do(GoTo("/covered"));
  const size_t notes = site_.Notes().size();
  EXPECT_THAT(Try(ClickOn("text=Buy"), kImpatient),
              IsRefused("covered by div#veil \"Accept cookies\""));
  EXPECT_THAT(Try(ClickOn("text=Pay"), kImpatient), IsRefused("covered by div#veil"));
  EXPECT_THAT(Try(ClickOn("text=Locked"), kImpatient), IsRefused("is disabled"));
  EXPECT_THAT(Try(ClickOn("#unseen"), kImpatient), IsRefused("is not visible"));
  EXPECT_THAT(Try(ClickOn("#restless"), kImpatient), IsRefused("keeps moving"));
  EXPECT_THAT(Try("click { target { point { x: 800 y: 0 } } }"), IsRefused("outside the 800x600"));
  EXPECT_EQ(site_.Notes().size(), notes);
  Do(ClickOn("text=Agree"));
  Do(ClickOn("text=Buy"));
  ExpectNote("buy");
}

TEST_F(BrowserTest, CopesWithKeyListenersListBoxesHoverMenusAndRouters) {
  Start();
  Set("url_patterns { block: '/admin' }");
  Do(GoTo("/awkward"));
  EXPECT_THAT(Do("read_html {}").output(), HasSubstr("<form>"));
  Do(FillIn("#filter", "wri"));
  ExpectNote("filter wri");
  Do("click { count: 2 target " + At("text=Write") + " }");
  ExpectNote("chose Write");
  EXPECT_THAT(Try(ClickOn("text=Shy")), IsFailed("no button was pressed"));
  Do(GoTo("/awkward"));
  EXPECT_THAT(Try(ClickOn("text=Route")), IsFailed("forbidden"));
  EXPECT_THAT(site_.Notes(), AllOf(Not(Contains("shy")), Not(Contains("menu"))));
}

TEST_F(BrowserTest, TellsOfDialogsTabsAndDownloads) {
  Start();
  EXPECT_EQ(Do(GoTo("/dialogs")).browser().dialog().message(), "Welcome back");
  EXPECT_THAT(Try("screenshot {}"), IsDone("says \"Welcome back\". Accept or dismiss it"));
  EXPECT_THAT(Try(ClickOn("text=Ask")), IsRefused("answer_dialog"));
  EXPECT_FALSE(Do("answer_dialog { accept: true }").browser().has_dialog());
  EXPECT_THAT(Try("answer_dialog {}"), IsRefused("No dialog is open"));
  EXPECT_EQ(Do(ClickOn("text=Ask")).browser().dialog().type(), "prompt");
  Do("answer_dialog { accept: true text: 'Ada' }");
  Do(ClickOn("text=Delete"));
  Do("answer_dialog {}");
  EXPECT_THAT(site_.Notes(), ElementsAre("name Ada", "sure false"));
  Do(ClickOn("text=Guard"));
  EXPECT_EQ(Do(GoTo("/links")).browser().dialog().type(), "beforeunload");
  EXPECT_EQ(Do("answer_dialog { accept: true }").browser().title(), "Links");

  const std::string patient = "browser { network_quiet { seconds: 1 } }";
  const v1::BrowserState two = Do(ClickOn("text=New tab"), patient).browser();
  EXPECT_THAT(two.opened_tabs(), ElementsAre("tab_2"));
  EXPECT_EQ(two.tab_id(), "tab_1");
  EXPECT_EQ(Do("tab_id: 'tab_2' read_text { root " + At("#editor") + " }").output(), "Draft");
  EXPECT_TRUE(Do("list_tabs {}").browser().tabs(0).active());
  EXPECT_EQ(Do("tab_id: 'tab_2' switch_tab {}").browser().title(), "Form");
  EXPECT_EQ(Do("tab_id: 'tab_2' close_tab {}").browser().title(), "Links");
  EXPECT_THAT(Try("tab_id: 'tab_2' screenshot {}"), IsRefused("The open ones are: tab_1"));

  const v1::BrowserState state = Do(ClickOn("text=Report"), patient).browser();
  ASSERT_EQ(state.downloads_size(), 2) << state.DebugString();
  const v1::Download& download = state.downloads(1);
  EXPECT_EQ(download.state(), v1::DOWNLOAD_STATE_COMPLETED);
  EXPECT_EQ(download.size_bytes(), 8);
  EXPECT_EQ(Shell("printf %s ~/Downloads/*q3.csv"), download.path());
  EXPECT_EQ(Shell("cat ~/Downloads/*"), "a,b\n1,2\n");

  // This dialog also stops the tab that has opened its page.
  EXPECT_TRUE(IsSoonSaid(Do(ClickOn("text=Greet")), "is open in tab_3"));
  EXPECT_EQ(Do("tab_id: 'tab_3' answer_dialog {}").browser().title(), "Dialogs");
  Do("tab_id: 'tab_3' close_tab {}");

  EXPECT_EQ(Do("new_tab {}").browser().tab_id(), "tab_4");
  Do("tab_id: 'tab_1' close_tab {}");
  EXPECT_EQ(Do("tab_id: 'tab_4' close_tab {}").browser().url(), "about:blank");
}

}  // namespace
}  // namespace steadyhand::testing
