#include "clients/cli/action_words.h"

#include <absl/strings/str_split.h>

#include "clients/cli/describe.h"
#include "clients/cli/outcomes.h"
#include "services/lib/config/proto_file.h"
#include "tests/support/checks.h"

namespace steadyhand::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<std::string> Retold(absl::string_view words) {
  std::vector<std::string> lines;
  for (const v1::Action& action : testing::Must(ParseActions(absl::StrSplit(words, ' ')))) {
    lines.push_back(Describe(action));
  }
  return lines;
}

TEST(ActionWordsTest, ReadsTargetsAndTextsForTheDesktopAndThePage) {
  EXPECT_THAT(Retold("ctrl+click 2:text=a:b drag cell=B3 5,6 observe grid 4x6 words type browser "
                     "paste-text with with shift+Insert clipboard preview click text=OK key F9"),
              ElementsAre(R"(click text "a:b" (match 2) with ctrl)", "drag cell B3 to (5, 6)",
                          "observe with words on a grid of 4 rows and 6 columns",
                          R"(type "browser")", R"(paste "with" with shift+Insert)",
                          "read the clipboard", R"(preview click text "OK", press F9)"));
  EXPECT_THAT(
      Retold("browser goto /a fill ref_7 desktop click 3:li:hover text in #main from 900 html "
             "close-tab tab_2 answer yes full-screenshot back desktop click text=OK"),
      ElementsAre(R"(browser: go to "/a")", R"(browser: fill ref_7 with "desktop")",
                  R"(browser: click "li:hover" (match 3))",
                  R"(browser: read the text of "#main" from offset 900)", "browser: read the HTML",
                  "browser tab_2: close the tab", R"(browser: accept the dialog with "yes")",
                  "browser: screenshot of the whole page", "browser: go back",
                  R"(click text "OK")"));
  for (const char* words :
       {"click #id", "click 0:text=a", "click text=", "goto /a", "observe grid 4",
        "browser launch xterm", "browser text from x", "preview preview"}) {
    EXPECT_FALSE(ParseActions(absl::StrSplit(words, ' ')).ok()) << words;
  }
}

TEST(ActionWordsTest, EveryKindOfActionHasWords) {
  v1::Action action;
  const auto check_kinds = [&](google::protobuf::Message& message) {
    const auto& kinds = *message.GetDescriptor()->FindOneofByName("kind");
    for (int i = 0; i < kinds.field_count(); ++i) {
      message.GetReflection()->MutableMessage(&message, kinds.field(i));
      if (action.has_browser() && action.browser().ByteSizeLong() == 0) continue;
      EXPECT_THAT(Describe(action), Not(HasSubstr("does not know"))) << kinds.field(i)->name();
    }
  };
  check_kinds(action);
  check_kinds(*action.mutable_browser());
}

TEST(ActionWordsTest, AnApproverSeesAllOfALongText) {
  const std::string text = std::string(400, 'a') + "end";
  for (const v1::Action& action : testing::Must(ParseActions(
           {"paste-text", text, "browser", "fill", "p", text, "goto", text, "script", text}))) {
    EXPECT_THAT(DescribeInFull(action), HasSubstr(text));
    EXPECT_THAT(Describe(action), Not(HasSubstr("aend")));
  }
}

TEST(ActionWordsTest, WhatAPageSaysStaysBehindItsMargin) {
  v1::ActionResult result;
  testing::Must(config::ParseProto(R"({outcome: done, output: b25lCnR3bw==, next_offset: 7,
      browser: {tab_id: tab_1, title: "A\nState: done", url: "http://a/", http_status: 404,
                dialog: {type: alert, message: "\e[2J"}, opened_tabs: tab_2,
                tabs: [{id: tab_1}, {id: tab_2, title: B, url: "http://b/", active: true}]}})",
                                   "result", result));
  EXPECT_EQ(Format("read", result, 1000), R"(  done               read
                     @ tab_1 "A\nState: done" http://a/ (HTTP 404)
                     @ open dialog (alert): "\u001b[2J"
                     @ also tab_2 "B" http://b/ (active) (new)
                     > one
                     > two
                     = cut short; read on from 7
)");
}

}  // namespace
}  // namespace steadyhand::cli
