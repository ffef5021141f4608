// What providers write that the stand-in does not, and what it becomes.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/dialects/chat_markup.h"
#include "services/planner/dialects/dialect.h"
#include "services/planner/toolsets/toolbox.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

using ::testing::HasSubstr;

// A session on a screen of 1920x1080, shown as 1280x720.
class Speaker {
 public:
  explicit Speaker(const std::string& id) : model_(testing::Must(TableWith("[]")->Find(id))) {
    testing::Must(
        config::ParseProto("tools: {enabled: [computer, shell], "
                           "disabled_computer_actions: [right_click]}",
                           "test", spec_));
    testing::Must(config::ParseProto(
        "{screen_size: {width: 1920, height: 1080}, image_size: {width: 1280, height: 720}}",
        "test", desktop_));
    v1::ConversationStarted& start = conversation_.start;
    start.set_dialect(DialectName(model_.api()));
    start.set_computer_tool(model_.computer_tool());
    start.set_coordinates(model_.coordinates());
    Toolbox(spec_, start, desktop_).Declare(start, {});
    conversation_.turns.push_back({1, v1::MessageAdded()});
  }

  absl::StatusOr<ReplyDecoder::Reply> Decode(const std::vector<std::string>& events) const {
    const Question question{
        .model = model_, .conversation = conversation_, .on_text = [](bool, const std::string&) {}};
    const auto decoder = DialectFor(model_.api()).NewDecoder(question);
    for (const std::string& event : events) {
      if (absl::Status status = decoder->TakeEvent(event); !status.ok()) return status;
    }
    return decoder->Finish();
  }

  v1::ModelReplied Hear(const std::string& event) const {
    return testing::Must(Decode({event})).event;
  }

  // The reply's calls as we understand them, without white space.
  std::string Understand(const std::string& event) const {
    const v1::BatchProposed proposal =
        Toolbox(spec_, conversation_.start, desktop_).Parse(Hear(event).tool_calls());
    std::string text = proposal.ShortDebugString();
    std::erase(text, ' ');
    return text;
  }

 private:
  const wire::ModelInfo model_;
  v1::SessionSpec spec_;
  v1::DesktopLeased desktop_;
  Conversation conversation_;
};

std::string OpenAiReply(const std::string& items) {
  return R"({"type":"response.completed","response":{"status":"completed","output":[)" + items +
         "]}}";
}

std::string OpenAiCall(const std::string& action, const std::string& status = "completed") {
  return OpenAiReply(absl::StrCat(R"({"type":"computer_call","call_id":"c","status":")", status,
                                  R"(","actions":[)", action, "]}"));
}

std::string GeminiCall(const std::string& name, const std::string& arguments) {
  return absl::StrCat(R"({"candidates":[{"finishReason":"STOP","content":{"parts":[)",
                      R"({"functionCall":{"name":")", name, R"(","args":)", arguments, "}}]}}]}");
}

std::string ChatReply(const std::string& content) {
  return R"({"choices":[{"finish_reason":"stop","delta":{"content":)" + Quote(content) + "}}]}";
}

std::string QwenCall(const std::string& arguments) {
  return ChatReply(R"(<tool_call>{"name":"computer_use","arguments":)" + arguments +
                   "}</tool_call>");
}

TEST(DialectsTest, OpenAisActionsBecomeOurs) {
  const Speaker model("gpt-6.1-sol");
  for (const auto& [action, ours] : std::map<std::string, std::string>{
           {R"({"type":"click","button":"back","x":10,"y":20,"keys":["SHIFT"]})",
            R"(point{x:15y:30}}button:BUTTON_BACKcount:1modifiers:"SHIFT")"},
           {R"({"type":"scroll","x":0,"y":0,"scroll_x":-20,"scroll_y":260})", "right:-1down:3"},
           {R"({"type":"drag","path":[[2,2],{"x":4,"y":4}]})", "x:3y:3}}path{point{x:6y:6"},
           {R"({"type":"keypress","keys":["CTRL","L"]})", R"(keys:"CTRL"keys:"L")"},
           {R"({"type":"move","x":1,"y":1,"keys":["ALT"]})", R"(key_up{keys:"ALT"})"},
           {R"({"type":"click","button":"right","x":1,"y":1})", "switchedoff"},
           {R"({"type":"type","text":"a"},{"type":"click","x":1280,"y":1})", R"("c"error:)"},
           {R"({"type":"type","text":"a","speed":2})", "hasnofield"}}) {
    EXPECT_THAT(model.Understand(OpenAiCall(action)), HasSubstr(ours)) << action;
  }
  EXPECT_TRUE(model.Hear(OpenAiCall(R"({"type":"wait"})", "in_progress")).tool_calls().empty());
  EXPECT_EQ(model
                .Hear(OpenAiReply(R"({"type":"message","phase":"commentary","content":)"
                                  R"([{"type":"output_text","text":"On it."}]})"))
                .stop_reason(),
            v1::STOP_REASON_PAUSED);
}

TEST(DialectsTest, GeminisFunctionsBecomeOurs) {
  const Speaker model("gemini-3.8-flash");
  for (const auto& [name, arguments, ours] : std::vector<std::array<std::string, 3>>{
           {"click", R"({"x":999,"y":500.5,"intent":"Why not."})", "x:1918y:540"},
           {"click", R"({"x":1000,"y":1000})", "x:1919y:1079"},
           {"click", R"({"x":1001,"y":0})", "offthe"},
           {"type", R"({"text":"a","press_enter":true})", R"(text:"a\n")"},
           {"scroll", R"({"x":1,"y":1,"direction":"up"})", "down:-3"},
           {"scroll", R"({"x":1,"y":1,"direction":"down","magnitude_in_wheel_clicks":7})",
            "down:7"},
           {"scroll", R"({"x":1,"y":1,"direction":"right","magnitude":500})", "right:10"},
           {"drag_and_drop", R"({"x":0,"y":0,"destination_x":500,"destination_y":0})", "x:960"},
           {"hotkey", R"({"keys":["control","add"]})", R"(keys:"add")"},
           {"navigate", R"({"url":"x"})", "notavailable"},
           {"bash", R"({"command":"ls"})", R"(shell{command:"ls")"},
           {"click", R"({"x":1,"y":1,"safety_decision":{"decision":"new"}})", "doesnotallow"}}) {
    EXPECT_THAT(model.Understand(GeminiCall(name, arguments)), HasSubstr(ours)) << arguments;
  }
  EXPECT_EQ(model.Hear(R"({"promptFeedback":{"blockReason":"SAFETY"}})").stop_reason(),
            v1::STOP_REASON_REFUSAL);
}

TEST(DialectsTest, QwensCallsBecomeOursInEachFormAndSpace) {
  const Speaker model("qwen3-vl");
  const std::string click = QwenCall(R"({"action":"left_click","coordinate":[644,364]})");
  EXPECT_THAT(model.Understand(click), HasSubstr("x:1236y:393"));
  // 1280x720 is seen as 1288x728.
  EXPECT_THAT(Speaker("qwen2.5-vl").Understand(click), HasSubstr("x:960y:540"));
  EXPECT_THAT(model.Understand(QwenCall(R"({"action":"scroll","pixels":-500})")),
              HasSubstr("down:30"));
  EXPECT_THAT(model.Understand(QwenCall(R"({"action":"terminate","status":"failure"})")),
              HasSubstr("give_up"));
  const v1::ModelReplied done = model.Hear(QwenCall(R"({"action":"answer","text":"42"})"));
  EXPECT_EQ(done.stop_reason(), v1::STOP_REASON_END_TURN);
  EXPECT_EQ(done.text(), "42");

  const v1::ModelReplied xml = model.Hear(
      ChatReply("Hm.\n</think>\nAction: "
                "type.\n<tool_call>\n<function=computer_use>\n<parameter=action>\ntype\n"
                "</parameter>\n<parameter=text>\n 007 \n</parameter>\n</function>\n</tool_call>"));
  EXPECT_EQ(xml.reasoning(), "Hm.");
  EXPECT_EQ(xml.text(), "Action: type.");
  EXPECT_EQ(xml.tool_calls().at(0).input(), R"({"action":"type","text":" 007 "})");
  // Neither is a claim that the goal is reached.
  EXPECT_EQ(model.Hear(ChatReply("Now. <tool_call>{")).stop_reason(), v1::STOP_REASON_INCOMPLETE);
  EXPECT_THAT(model.Understand(ChatReply("Now. <tool_call>{</tool_call>")),
              HasSubstr("well-formed"));
}

TEST(DialectsTest, AValueInTheXmlFormHasItsSchemasTypeAndItsWholeText) {
  for (const auto& [schema, text, value] : std::vector<std::array<std::string, 3>>{
           {R"({"type":"integer"})", "7", "7"},
           {R"({"type":["string","null"]})", "7", R"("7")"},
           {R"({"type":["string","null"]})", "null", "null"},
           {R"({"type":"string"})", "null", R"("null")"},
           {R"({"anyOf":[{"$ref":"#/$defs/text"},{"type":"null"}]})", "7", R"("7")"},
           {R"({"$ref":"#/properties/a"})", "7", "7"},
           {R"({"enum":["7","8"]})", "7", R"("7")"},
           {R"({"type":"string"})", "a </parameter> b", R"("a </parameter> b")"}}) {
    const Json functions = Json::parse(absl::StrCat(
        R"([{"name":"f","parameters":{"$defs":{"text":{"type":"string"}},"properties":{"a":)",
        schema, "}}}]"));
    const chat::Markup markup = chat::ReadMarkup(
        "<tool_call><function=f><parameter=a>" + text + "</parameter></function></tool_call>",
        functions);
    EXPECT_EQ(markup.calls.at(0).arguments, R"({"a":)" + value + "}") << schema;
  }
}

TEST(DialectsTest, AToolsInputIsNeverMended) {
  for (const std::string text : {"\xff", "\\ud83d"}) {
    const auto refused = testing::IsError(absl::StatusCode::kInvalidArgument, "not valid Unicode");
    EXPECT_THAT(
        Speaker("gpt-6.1-sol").Decode({OpenAiCall(R"({"type":"type","text":")" + text + "\"}")}),
        refused);
    const std::string start = R"({"type":"content_block_start","index":0,"content_block":)"
                              R"({"type":"tool_use","id":"a","name":"type","input":{}}})";
    const std::string delta = R"({"type":"content_block_delta","index":0,"delta":)"
                              R"({"type":"input_json_delta","partial_json":")" +
                              text + "\"}}";
    EXPECT_THAT(Speaker("claude-sonnet-5-6")
                    .Decode({start, delta, R"({"type":"content_block_stop","index":0})",
                             R"({"type":"message_delta","delta":{"stop_reason":"tool_use"}})",
                             R"({"type":"message_stop"})"}),
                refused);
  }
}

}  // namespace
}  // namespace steadyhand::planner
