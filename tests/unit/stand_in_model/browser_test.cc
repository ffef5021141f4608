#include "tests/unit/stand_in_model/dialogue.h"

namespace steadyhand::stand_in {
namespace {

TEST(BrowserTest, TakesOnlyResultsThatFollowTheToolsetsRules) {
  Dialogue model("anthropic", R"(conversations: [{turns: [
      {calls: [{name: navigate, toolset: browser}, {name: new_tab, toolset: browser}, bash]},
      {expect: ['tab b "B" about:blank (active)', tab_opened b], text: Done.}]}])");
  model.request["tools"].push_back(Json::parse(
      R"({"type": "browser_toolset_20260801", "configs": {"file_upload": {"enabled": true}}})"));
  model.Advance();
  const Json state = Json::parse(R"({"type": "browser_state",
      "tabs": [{"tab_id": "a", "title": "", "url": ""},
               {"tab_id": "b", "title": "B", "url": "about:blank", "active": true}],
      "state_changes": [{"type": "tab_opened", "tab_id": "b"},
                        {"type": "download_completed", "download_id": "d", "url": "u"}]})");
  model.request["messages"][2]["content"][1]["content"] = Json::array({state});
  const std::string results = "/messages/2/content/";
  const std::string block = results + "1/content/0";
  Json halted = model.request["messages"][2]["content"][0];
  halted["is_error"] = true;
  halted["content"] = "Not executed: an earlier computer action in this turn failed.";
  model.ExpectRefusals({
      {SetAt("/tools/1/configs/cursor_position", Json::object()), "cursor_position"},
      {RemoveAt(results + "0/toolset_name"), "toolset_name"},
      {SetAt(results + "0/is_error", true), "after a failed one"},
      {Json{{"op", "replace"}, {"path", results + "0"}, {"value", halted}}.dump(),
       "content.0: a browser call after"},
      {SetAt(results + "1/is_error", true), "must be type `text`"},
      {SetAt(results + "1/content", "OK"), "exactly one `browser_state`"},
      {SetAt(block, {{"type", "text"}, {"text", "OK"}}), "exactly one `browser_state`"},
      {SetAt(results + "0/content", Json::array({state, state})), "only one"},
      {SetAt(results + "2/content", Json::array({state})), "only allowed"},
      {SetAt(block + "/tabs/0/active", true), "Exactly one tab"},
      {SetAt(block + "/tabs/1/active", false), "Exactly one tab"},
      {SetAt(block + "/tabs/0/tab_id", "b"), "listed twice"},
      {SetAt(block + "/tabs/0/title", "a\nb"), "control characters"},
      {SetAt(block + "/tabs/0/url", std::string(4097, 'u')), "4096"},
      {RemoveAt(block + "/tabs/0/title"), "title"},
      {SetAt(block + "/state_changes", Json::array()), "1 to 200"},
      {RemoveAt(block + "/state_changes/0"), "must report `tab_opened`"},
      {SetAt(block + "/state_changes/0/tab_id", "c"), "among `tabs`"},
      {SetAt(block + "/state_changes/1/error", "e"), "error"},
      {SetAt(block + "/state_changes/-", state["state_changes"][1]), "listed twice"},
  });
}

TEST(BrowserTest, QuotesTheNewestResultThatMatchesOnEveryProvider) {
  for (const char* api : {"anthropic", "openai", "gemini", "chat"}) {
    Dialogue model(api, R"y(conversations: [{turns: [
        {calls: [read_page], repeat: 3},
        {calls: [{name: press, input: {ref: {ref_of: Save}, in: {from_result: 'scene (\w+)'}}}]},
        {calls: [{name: press, input: {ref: {ref_of: Delete}}}]}]}])y");
    model.Advance("button Save [ref_1]");
    model.Advance("Save your work\nlink Home [ref_2]\nbutton Save [ref_37]");
    model.Advance("scene s9");
    EXPECT_THAT(model.Advance().dump(), ::testing::ContainsRegex("ref_37.*s9")) << api;
    EXPECT_THAT(model.Ask(), IsInvalid("no line with a ref matches \"Delete\"")) << api;
  }
}

TEST(BrowserTest, WritesAFoundPointAsFields) {
  Api api(R"(conversations: [{turns: [{calls: [{name: screenshot, toolset: browser}]}, {calls: [
      {name: hover, toolset: browser,
       input: {target: {type: coordinate, find: {color: "#ff0000"}, as: xy}}},
      {name: tap, input: {find: {color: "#ff0000"}, offset: [1, 2], as: xy}}]}]}])");
  Json request = FirstRequest();
  api.Step(request, ImageBlock(Png(100, 100, {{20, 40, 5, 5, kRed}})));
  const Json content = api.Step(request)["content"];
  EXPECT_EQ(content[1]["toolset_name"], "browser");
  EXPECT_EQ(content[1]["input"].dump(), R"({"target":{"x":22,"y":42,"type":"coordinate"}})");
  EXPECT_EQ(content[2]["input"].dump(), R"({"x":23,"y":44})");
}

}  // namespace
}  // namespace steadyhand::stand_in
