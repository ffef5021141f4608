// What the browser's tools become, and what is declared for whom.

#include <absl/strings/str_cat.h>

#include "services/lib/json/json.h"
#include "services/planner/schema/schema.h"
#include "services/planner/toolsets/toolbox.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

using ::testing::HasSubstr;

// A viewport of 2000x1000, shown as 1000x500.
Toolbox BrowserToolbox(const std::string& browser = "{}", v1::Coordinates coordinates = {}) {
  v1::SessionSpec spec;
  testing::Must(config::ParseProto(
      "{tools: {enabled: [browser, targets, clipboard]}, browser: " + browser + "}", "test", spec));
  v1::DesktopLeased desktop;
  testing::Must(config::ParseProto(
      "{viewport: {width: 2000, height: 1000}, page_image_size: {width: 1000, height: 500}}",
      "test", desktop));
  v1::ConversationStarted start;
  start.set_coordinates(coordinates);
  return {spec, start, desktop};
}

v1::Call ParseMember(const Toolbox& toolbox, const std::string& name, const std::string& input) {
  Toolbox::ToolCalls calls;
  calls.Add()->set_toolset("browser");
  calls[0].set_name(name);
  calls[0].set_input(input);
  return toolbox.Parse(calls).calls(0);
}

constexpr const char* kEveryOption =
    "{optional_actions: [upload, run_script, read_console, read_network]}";

TEST(BrowserToolsTest, EachMemberBecomesItsTypedActions) {
  const std::string at = R"({"type":"coordinate","x":10,"y":20})";
  const std::string ref = R"({"target":{"type":"ref","ref":"ref_7"})";
  const std::string point = "{point: {x: 20, y: 40}}";
  const auto click = [](const char* button, int count) {
    return absl::StrCat("click: {target: {ref: ref_7}, button: ", button, ", count: ", count, "}");
  };
  const std::vector<std::tuple<std::string, std::string, std::vector<std::string>>> cases = {
      {"navigate", R"({"url":"back","tab_id":"tab_2"})", {"navigate: {to: back}, tab_id: tab_2"}},
      {"navigate", R"({"url":"/back"})", {"navigate: {url: /back}"}},
      {"screenshot", "{}", {"screenshot: {}"}},
      {"zoom", R"({"region":[1,2,11,7]})", {"zoom: {region: {x: 2, y: 4, width: 20, height: 10}}"}},
      {"left_click",
       R"({"modifiers":"ctrl+shift","target":)" + at + "}",
       {"click: {button: left, count: 1, modifiers: [ctrl, shift], target: " + point + "}"}},
      {"right_click", ref + "}", {click("right", 1)}},
      {"middle_click", ref + "}", {click("middle", 1)}},
      {"double_click", ref + "}", {click("left", 2)}},
      {"triple_click", ref + "}", {click("left", 3)}},
      {"hover",
       R"({"target":{"selector":"a","match":2}})",
       {"move: {target: {selector: a, match: 2}}"}},
      {"mouse_move", R"({"target":)" + at + "}", {"move: {target: " + point + "}"}},
      {"left_mouse_down",
       R"({"target":)" + at + "}",
       {"move: {target: " + point + "}", "button_down: {button: left}"}},
      {"left_mouse_up",
       R"({"target":)" + at + "}",
       {"move: {target: " + point + "}", "button_up: {button: left}"}},
      {"left_click_drag",
       R"({"from":{"x":1,"y":1},"target":)" + at + "}",
       {"drag: {button: left, path: [{point: {x: 2, y: 2}}, " + point + "]}"}},
      {"scroll",
       R"({"scroll_direction":"up","target":)" + at + "}",
       {"scroll: {down: -3, target: " + point + "}"}},
      {"scroll_to", ref + "}", {"scroll_to: {target: {ref: ref_7}}"}},
      {"type", R"({"text":"hi"})", {"type_text: {text: hi}"}},
      {"key", R"({"text":"Tab","repeat":3})", {"press_keys: {keys: Tab, repeat: 3}"}},
      {"key",
       R"({"text":"ctrl+a Delete"})",
       {"press_keys: {keys: [ctrl, a]}", "press_keys: {keys: Delete}"}},
      {"hold_key", R"({"text":"a","duration":0.5})", {"press_keys: {keys: a, hold: 500ms}"}},
      {"wait", R"({"duration":2})", {"wait: {duration: 2s}"}},
      {"read_page",
       R"({"filter":"interactive","depth":3,"ref":"ref_1"})",
       {"read_page: {interactive_only: true, depth: 3, root: {ref: ref_1}}"}},
      {"find", R"({"query":"save"})", {"find: {query: save}"}},
      {"get_page_text", "{}", {"read_text: {}"}},
      {"form_input", ref + R"(,"value":12.5})", {"fill: {target: {ref: ref_7}, value: '12.5'}"}},
      {"new_tab", "{}", {"new_tab: {}"}},
      {"list_tabs", "{}", {"list_tabs: {}"}},
      {"switch_tab", R"({"tab_id":"t"})", {"switch_tab: {}, tab_id: t"}},
      {"close_tab", R"({"tab_id":"t"})", {"close_tab: {}, tab_id: t"}},
      {"javascript_exec", R"({"text":"1"})", {"run_script: {source: '1'}"}},
      {"file_upload", ref + R"(,"paths":["a"]})", {"upload: {target: {ref: ref_7}, paths: a}"}},
      {"read_console", "{}", {"read_console: {}"}},
      {"read_network", "{}", {"read_network: {}"}},
  };
  const Toolbox toolbox = BrowserToolbox(kEveryOption);
  for (const auto& [name, input, actions] : cases) {
    v1::Call expected;
    for (const std::string& yaml : actions) {
      testing::Must(
          config::ParseProto("{" + yaml + "}", name, *expected.add_actions()->mutable_browser()));
    }
    EXPECT_EQ(ParseMember(toolbox, name, input).ShortDebugString(), expected.ShortDebugString());
  }
}

TEST(BrowserToolsTest, AnInvalidCallSendsNothingAndSaysWhy) {
  const Toolbox toolbox = BrowserToolbox();
  for (const auto& [name, input, words] : std::vector<std::array<std::string, 3>>{
           {"left_click", "{}", "`target` must be an object"},
           {"left_click", R"({"target":{"x":1000,"y":1}})", "off the 1000x500"},
           {"left_click", R"({"target":{"x":1}})", "`y` must be"},
           {"left_click", R"({"target":{"ref":"ref_1","x":1,"y":1}})", "no field"},
           {"close_tab", "{}", "`tab_id`"},
           {"key", R"({"text":"a b","repeat":51})", "at most 100"},
           {"wait", R"({"duration":31})", "0 to 30"},
           {"javascript_exec", R"({"text":"1"})", "switched off"},
           {"read", R"({"what":"network"})", "switched off"},
           {"answer_dialog", "{}", "`accept`"},
           {"teleport", "{}", "no action"}}) {
    const v1::Call call = ParseMember(toolbox, name, input);
    EXPECT_THAT(call.error(), HasSubstr(words)) << name;
    EXPECT_TRUE(call.actions().empty());
  }
}

TEST(BrowserToolsTest, AModelThatWritesOnAGridIsTakenSo) {
  const v1::Call call = ParseMember(BrowserToolbox("{}", v1::COORDINATES_GRID), "hover",
                                    R"({"target":{"x":250,"y":500}})");
  EXPECT_EQ(call.actions(0).browser().move().target().point().ShortDebugString(), "x: 500 y: 500");
}

TEST(BrowserToolsTest, OnlyAnthropicsOwnApiGetsTheToolsetAndEveryFunctionHasASchema) {
  const ModelTable table = testing::Must(TableWith("[]"));
  for (const auto& [id, browser, functions] :
       std::vector<std::tuple<std::string, std::string, int>>{
           {"claude-sonnet-5-6", kEveryOption, 2},
           {"claude-opus-4-7", "{}", 29},
           {"vertex/claude-sonnet-5-6", "{}", 29},
           {"gemini-3.8-flash", kEveryOption, 33}}) {
    v1::ConversationStarted start;
    BrowserToolbox(browser).Declare(start, testing::Must(table.Find(id)));
    int found = 0;
    for (const std::string& text : start.tools()) {
      const Json tool = testing::Must(ParseObject(text));
      if (!tool.contains("input_schema")) {
        EXPECT_EQ(tool["configs"].size(), 4) << text;
        continue;
      }
      EXPECT_TRUE(CheckSchema(tool["input_schema"].dump()).ok()) << text;
      found += TextMember(tool, "name").starts_with("browser_") ? 1 : 0;
    }
    EXPECT_EQ(found, functions) << id;
  }
}

}  // namespace
}  // namespace steadyhand::planner
