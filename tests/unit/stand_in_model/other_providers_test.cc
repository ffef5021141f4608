#include "tests/unit/stand_in_model/dialogue.h"

namespace steadyhand::stand_in {
namespace {

using ::testing::HasSubstr;

std::string Calling(const std::string& calls, const std::string& more = "") {
  return absl::StrCat("conversations: [{turns: [{calls: [", calls, "], ", more,
                      "}, {text: Done}]}]\n");
}

constexpr const char* kMixedCalls = R"(
    {name: middle_click, input: {coordinate: [100, 50], text: super}},
    {name: scroll, input: {scroll_direction: down, scroll_amount: 2}},
    {name: key, input: {text: ctrl+Page_Down}}, screenshot)";

TEST(ResponsesTest, MakesOneCallOfNeighbouringActions) {
  const Json output = Dialogue("openai", Calling(kMixedCalls)).Advance()["output"];
  EXPECT_EQ(output.back()["actions"], Json::parse(R"([
      {"type":"click","button":"wheel","x":100,"y":50,"keys":["META"]},
      {"type":"scroll","x":100,"y":50,"scroll_x":0,"scroll_y":200},
      {"type":"keypress","keys":["CTRL","PAGEDOWN"]}, {"type":"screenshot"}])"));
  EXPECT_THAT(Dialogue("openai", Calling("left_click")).Ask(),
              IsInvalid("stand-in script, turn 1: OpenAI cannot express left_click"));
  EXPECT_THAT(Dialogue("openai", Calling("{name: click, native: true, input: {button: back}}"))
                  .Advance()
                  .dump(),
              HasSubstr(R"([{"type":"click","button":"back"}])"));
}

TEST(ResponsesTest, RefusesWhatTheServiceRefuses) {
  Dialogue model("openai", Calling("screenshot, bash"));
  model.Advance();
  const Json invented = Json::parse(R"([{"id":"mine"}])");
  model.ExpectRefusals(
      {{SetAt("/max_tokens", 9), "max_tokens"},
       {RemoveAt("/store"), "stores nothing"},
       {SetAt("/model", "gpt-0"), "does not exist"},
       {SetAt("/tools/0/display_width", 9), "display_width"},
       {RemoveAt("/input/1"), "without its required 'reasoning' item"},
       {RemoveAt("/input/1/encrypted_content"), "not persisted"},
       {SetAt("/input/1/encrypted_content", "ab"), "could not be verified"},
       {SetAt("/input/2/pending_safety_checks", Json::array()), "empty array"},
       {RemoveAt("/input/2"), "No tool call found"},
       {RemoveAt("/input/4"), "No tool output found for computer call"},
       {RemoveAt("/input/5"), "No tool output found for function call"},
       {SetAt("/input/4/acknowledged_safety_checks", invented), "No pending"},
       {SetAt("/input/4/output/image_url", "data:image/png;base64,AAAA"), "valid image/png"},
       {SetAt("/input/-", model.request["input"][0]), "multiple image inputs"}});
}

TEST(ResponsesTest, ASafetyCheckMustBeAcknowledgedEvenIfItIsLeftOut) {
  Dialogue model("openai", Calling("screenshot", "safety_check: Confirm"));
  const Json checks = model.Advance()["output"][1]["pending_safety_checks"];
  EXPECT_EQ(checks[0]["message"], "Confirm");
  model.request["input"][2].erase("pending_safety_checks");
  EXPECT_THAT(model.Ask(), IsInvalid("unacknowledged"));
  model.request["input"][3]["acknowledged_safety_checks"] = checks;
  EXPECT_THAT(model.Ask(), IsAccepted());
}

TEST(AutomaticCacheTest, ReadsAnUnchangedPrefixOnly) {
  for (const auto& [api, pointer] :
       {std::pair("openai", "/usage/input_tokens_details/cached_tokens"),
        std::pair("gemini", "/usageMetadata/cachedContentTokenCount")}) {
    Dialogue model(api, kEndlessScript);
    const Json::json_pointer cached(pointer);
    model.Begin(std::string(8000, 'a'));
    EXPECT_EQ(model.Advance().value(cached, 0), 0);
    EXPECT_GT(model.Advance().value(cached, 0), 2000);
    model.request.erase("tools");
    EXPECT_EQ(model.Advance().value(cached, 0), 0);
  }
}

TEST(GeminiTest, SpeaksOnTheGridAndHoldsModifiersItself) {
  const Json reply = Dialogue("gemini", Calling(kMixedCalls)).Advance();
  std::vector<std::string> calls;
  for (Json part : reply["candidates"][0]["content"]["parts"]) {
    part["functionCall"]["args"].erase("intent");
    calls.push_back(part["functionCall"].value("name", "") + part["functionCall"]["args"].dump());
  }
  EXPECT_THAT(calls,
              ::testing::ElementsAre(
                  R"(key_down{"key":"command"})", R"(middle_click{"x":250,"y":250})",
                  R"(key_up{"key":"command"})",
                  R"(scroll{"x":250,"y":250,"direction":"down","magnitude_in_wheel_clicks":2})",
                  R"(hotkey{"keys":["control","pagedown"]})", "take_screenshot{}"));
}

TEST(GeminiTest, RefusesWhatTheServiceRefuses) {
  Dialogue model("gemini", Calling("screenshot, bash", "safety_check: Confirm"));
  model.Advance();
  model.request["contents"][2]["parts"][0]["functionResponse"]["response"]["error"] = "Not run";
  EXPECT_THAT(model.Ask(), IsInvalid("must be acknowledged"));
  model.request["contents"][2]["parts"][0]["functionResponse"]["response"]
               ["safety_acknowledgement"] = "true";
  const Json closed = Json::parse(R"({"functionDeclarations":[{"name":"bash",
      "parameters":{"type":"object","additionalProperties":false}}]})");
  model.ExpectRefusals(
      {{SetAt("/model_name", "x"), "Unknown name \"model_name\""},
       {SetAt("/tools/-", closed), "Unknown name \"additionalProperties\""},
       {RemoveAt("/contents/1/parts/0/thoughtSignature"), "missing a thought_signature"},
       {SetAt("/contents/1/parts/0/thoughtSignature", "abcd"), "Corrupted"},
       {RemoveAt("/contents/1"), "immediately after a function call"},
       {RemoveAt("/contents/2/parts/0"), "order of the calls"},
       {RemoveAt("/contents/2/parts/1"), "number of function response parts"},
       {SetAt("/contents/2/parts/1/functionResponse/response/safety_acknowledgement", true),
        "no safety decision"}});
}

TEST(ChatTest, WritesCallsInEachFormAndSpace) {
  const auto text = [](const std::string& style) {
    Dialogue model(
        "chat", Calling("{name: left_click, input: {coordinate: [100, 50]}}, screenshot") + style);
    return model.TextOf(model.Ask());
  };
  EXPECT_EQ(text("chat: {calls: json, coordinates: resized}"),
            "<tool_call>\n"
            R"({"name":"computer_use","arguments":{"action":"left_click","coordinate":[98,49]}})"
            "\n</tool_call>");
  EXPECT_EQ(text("chat: {calls: xml, coordinates: pixels}"),
            "<tool_call>\n<function=computer_use>\n<parameter=action>\nleft_click\n</parameter>\n"
            "<parameter=coordinate>\n[100,50]\n</parameter>\n</function>\n</tool_call>");
}

TEST(ChatTest, RefusesWhatTheServersRefuse) {
  Dialogue model("chat", Calling("screenshot"));
  model.Advance();
  model.ExpectRefusals({{RemoveAt("/messages/2"), "No tool message answers"},
                        {RemoveAt("/messages/1"), "no such open call"},
                        {SetAt("/messages/1/tool_calls/0/function/arguments", "{"), "as JSON"},
                        {SetAt("/messages/2/content", model.request["messages"][0]["content"]),
                         "only in user messages"}});
  const std::string small = Calling("screenshot") + "limits: {context_tokens: 9}\n";
  EXPECT_EQ(Dialogue("chat", small).Ask().body["error"]["n_ctx"], 9);
  EXPECT_THAT(Dialogue("chat", small + "chat: {server: vllm}").Ask(),
              IsInvalid("maximum model length of 9"));
}

}  // namespace
}  // namespace steadyhand::stand_in
