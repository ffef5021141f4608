// What a model's tool calls do to a real application, and what the model is told.

#include <absl/strings/str_cat.h>

#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct ToolVersion {
  const char* model;
  const char* declaration;
  bool zooms;
};

void PrintTo(const ToolVersion& version, std::ostream* out) { *out << version.model; }

class ComputerToolTest : public ::testing::TestWithParam<ToolVersion> {};

INSTANTIATE_TEST_SUITE_P(
    EachVersion, ComputerToolTest,
    ::testing::Values(
        ToolVersion{"claude-sonnet-5-6", R"({"type":"computer_toolset_20260801"})", true},
        ToolVersion{"claude-opus-4-7", R"("display_width_px":1280,"display_height_px":720)", true},
        ToolVersion{"claude-haiku-4-5", R"("type":"computer_20250124")", false}));

TEST_P(ComputerToolTest, EveryActionLandsByTheScaleOfThePictureThatTheModelSaw) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls:
          - {name: left_click, input: {coordinate: [640, 360]}}
          - {name: right_click, input: {coordinate: [100, 100], text: shift}}
          - {name: middle_click, input: {coordinate: null}}
          - {name: double_click, input: {coordinate: [200, 200]}}
          - {name: triple_click, input: {coordinate: [1279, 719]}}
          - {name: left_click_drag, input: {start_coordinate: [300, 300], coordinate: [400, 400]}}
          - {name: mouse_move, input: {coordinate: [500, 500]}}
          - left_mouse_down
          - left_mouse_up
          - {name: scroll, input: {coordinate: [600, 600], scroll_direction: down, scroll_amount: 3}}
          - {name: type, input: {text: "--help 今天 🙂\n"}}
          - {name: key, input: {text: pagedown}}
          - {name: hold_key, input: {text: ctrl, duration: 0.05}}
          - {name: wait, input: {duration: 0.01}}
          - cursor_position
          - screenshot
      - expect: {contains: "X=600, Y=600", not_contains: Not executed}
        calls: [{name: zoom, input: {region: [0, 0, 320, 180]}}]
      - text: Done.)",
                      .screen = "1920x1080"});
  const v1::Session session = product.Run(product.WithLogger(
      Deployment::Spec("Do it all", absl::StrCat("model: {id: ", GetParam().model, "}"))));

  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.result().verification(), v1::VERIFICATION_UNVERIFIED);
  EXPECT_TRUE(session.result().input_sent());
  const std::string wheel = "button-down 5 900 900 -";
  const std::string corner = "button-down 1 1919 1079 -";
  EXPECT_THAT(
      product.Inputs("button-down"),
      ElementsAre("button-down 1 960 540 -", "button-down 3 150 150 shift",
                  "button-down 2 150 150 -", "button-down 1 300 300 -", "button-down 1 300 300 -",
                  corner, corner, corner, "button-down 1 450 450 -", "button-down 1 750 750 -",
                  wheel, wheel, wheel));
  EXPECT_THAT(product.Inputs(), Contains("button-up 1 600 600"));
  EXPECT_EQ(product.Typed(), "--help 今天 🙂\n");
  EXPECT_THAT(product.Inputs("key-up"),
              ::testing::IsSupersetOf({"key-up Next", "key-up Control_L"}));
  EXPECT_THAT(product.model().Requests().front().body, HasSubstr(GetParam().declaration));

  const v1::ToolResult zoom = product.History(session.name(), v1::Event::kMessageAdded)
                                  .back()
                                  .message_added()
                                  .tool_results(0);
  EXPECT_EQ(zoom.is_error(), !GetParam().zooms);
  if (GetParam().zooms) {
    EXPECT_EQ(zoom.parts(0).image().native_size().width(), 480);
    EXPECT_EQ(zoom.parts(0).image().size().width(), 1280);
  }
}

TEST(ToolsTest, AModelsMistakeSendsNothingAndGoesBackToItWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"{name: teleport, toolset: computer}", "is not available"},
      {"{name: hold_key, input: {text: a, duration: 1}}", "is not available"},
      {"{name: bash, input: {command: ls}}", "has no tool"},
      {"{name: key, input: {text: nosuchkey}}", "nosuchkey"},
      {"{name: left_click, input: {coordinate: [640, 10]}}", "off the 640x480 screen"},
      {"{name: left_click, input: {coordinate: [0.25, 0.5]}}", "whole numbers"},
      {"{name: left_click, input: {coordinate: here}}", "`coordinate` must be"},
      {"{name: left_click, input: {x: 5, y: 5}}", "has no field"},
      {"{name: type, input: {text: 7}}", "`text` must be a string"},
      {R"({name: type, raw_input: '{"text": "a'})", "not a well-formed JSON object"},
      {R"({name: type, raw_input: '{"text": "a\ud83d"}'})", "surrogate"},
      {R"({name: type, raw_input: '{"text": "a\u0000"}'})", "U+0000"},
      {"{name: wait, input: {duration: 301}}", "from 0 to 300"},
  };
  // A screenshot between the mistakes counts as progress.
  std::string script = "conversations:\n  - turns:\n";
  for (const auto& [call, cause] : mistakes) {
    absl::StrAppend(&script, "      - calls: [", call, ", {name: type, input: {text: x}}]\n",
                    "      - {calls: [screenshot], expect: ['", cause,
                    "', 'Not executed: an earlier computer action in this turn failed.']}\n");
  }
  Deployment product({.script = script + "      - text: Done."});

  EXPECT_THAT(product.Run(product.WithLogger(
                  Deployment::Spec("Err", "tools: {disabled_computer_actions: [hold_key]}"))),
              Succeeded());
  EXPECT_THAT(product.Inputs(), IsEmpty());
  EXPECT_THAT(product.model().Requests().front().body,
              HasSubstr(R"("configs":{"hold_key":{"enabled":false}})"));
}

TEST(ToolsTest, ABatchRunsUpToItsFirstFailureAndEveryCallGetsOneResult) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls:
          - {name: type, input: {text: before}}
          - {name: str_replace_based_edit_tool, input: {command: view, path: /no/such/file}}
          - {name: type, input: {text: after}}
          - {name: bash, input: {command: "true"}}
      - text: Done.)"});
  const v1::Session session = product.Run(product.WithLogger(
      Deployment::Spec("Stumble", "tools: {enabled: [computer, shell, editor]}")));

  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(product.Typed(), "before");
  const v1::MessageAdded answer =
      product.History(session.name(), v1::Event::kMessageAdded).back().message_added();
  ASSERT_EQ(answer.tool_results_size(), 4);
  EXPECT_FALSE(answer.tool_results(0).is_error());
  EXPECT_TRUE(answer.tool_results(1).is_error());
  EXPECT_THAT(answer.tool_results(1).parts(0).text(), HasSubstr("/no/such/file"));
  EXPECT_EQ(answer.tool_results(2).parts(0).text(),
            "Not executed: an earlier computer action in this turn failed.");
  EXPECT_EQ(answer.tool_results(3).parts(0).text(),
            "Not executed: an earlier action in this turn failed.");
}

TEST(ToolsTest, ShellAndEditorShareFilesAndTheModelGetsValidBoundedText) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls: [{name: bash, input: {command: 'printf "caf\351"'}}]
      - expect: "caf\uFFFD"
        calls: [{name: bash, input: {command: 'printf x; yes é | tr -d "\n" | head -c 500000'}}]
      - expect: left out
        calls:
          - {name: str_replace_based_edit_tool, input: {command: create, path: m, file_text: "all:\n\techo old\n"}}
          - {name: str_replace_based_edit_tool, input: {command: str_replace, path: m, old_str: old, new_str: new}}
          - {name: str_replace_based_edit_tool, input: {command: insert, path: m, insert_line: 0, insert_text: "#\n"}}
          - {name: bash, input: {command: 'cat -A m; seq 90000 > a; cp a b; cp a c; exit 3'}}
      - expect: ["#$\nall:$\n^Iecho new$", Exit status 3]
        calls:
          - {name: str_replace_based_edit_tool, input: {command: view, path: a}}
          - {name: str_replace_based_edit_tool, input: {command: view, path: b}}
          - {name: str_replace_based_edit_tool, input: {command: view, path: c}}
      - calls: [{name: str_replace_based_edit_tool, input: {command: view, path: a, view_range: [89999, -1]}}]
      - expect: "90000"
        calls: [{name: bash, input: {restart: true}}]
      - text: Done.)"});
  const v1::Session session =
      product.Run(Deployment::Spec("Edit", "tools: {enabled: [shell, editor]}"));

  ASSERT_THAT(session, Succeeded());
  const auto batches = product.History(session.name(), v1::Event::kBatchFinished);
  EXPECT_EQ(batches.at(1).batch_finished().results(0).output(), "caf\351");
  for (const v1::ActionResult& page : batches.at(4).batch_finished().results()) {
    EXPECT_GT(page.omitted_output_bytes(), 0);
  }
  const ModelRequest last = product.model().Requests().back();
  EXPECT_LT(last.bytes, 300'000) << "for 2 MB of output";
  EXPECT_EQ(last.images, 0);
  EXPECT_THAT(last.body, Not(HasSubstr("computer_toolset")));
}

TEST(ToolsTest, AnApplicationThatDoesNotStartFailsTheSessionBeforeTheModelIsAsked) {
  Deployment product({});
  EXPECT_THAT(
      product.Run(Deployment::Spec("Go", "desktop: {applications: [{command: no-such-app}]}")),
      FailedFor(v1::FAILURE_REASON_SETUP_FAILED, "no-such-app"));
  EXPECT_THAT(product.model().Requests(), IsEmpty());
}

}  // namespace
}  // namespace steadyhand::testing
