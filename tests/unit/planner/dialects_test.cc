// What providers write that the stand-in does not, and what it becomes.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/dialects/chat_markup.h"
#include "services/planner/dialects/dialect.h"
#include "services/planner/dialects/request_encoder.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/toolsets/toolbox.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

using ::testing::HasSubstr;

// A session on a screen of 1920x1080, shown as 1280x720.
class Speaker {
 public:
  explicit Speaker(const std::string& id, const std::string& tools = "computer, shell")
      : model_(testing::Must(TableWith("[]")->Find(id))) {
    testing::Must(config::ParseProto(
        "tools: {enabled: [" + tools + "], disabled_computer_actions: [right_click]}", "test",
        spec_));
    testing::Must(config::ParseProto(
        "{screen_size: {width: 1920, height: 1080}, image_size: {width: 1280, height: 720}}",
        "test", desktop_));
    v1::ConversationStarted& start = conversation_.start;
    start.set_dialect(DialectName(model_.api()));
    if (HasTool(spec_, v1::TOOL_COMPUTER)) start.set_computer_tool(model_.computer_tool());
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

  // What the model is told when its one call was not run, after `response` to the wait for it.
  v1::MessageAdded Overtake(const std::string& event, const v1::Response& response) const {
    const Toolbox toolbox(spec_, conversation_.start, desktop_);
    const v1::ModelReplied reply = Hear(event);
    v1::MessageAdded message;
    toolbox.Render(reply.tool_calls(), toolbox.Parse(reply.tool_calls()),
                   {{}, {{0, response}}, "", v1::Frame()}, message);
    return message;
  }

  // The same when it was run, and failed.
  v1::MessageAdded Fail(const std::string& event) const {
    const Toolbox toolbox(spec_, conversation_.start, desktop_);
    const v1::ModelReplied reply = Hear(event);
    v1::ActionResult result;
    result.set_outcome(v1::OUTCOME_REFUSED);
    result.mutable_frame();
    v1::MessageAdded message;
    toolbox.Render(reply.tool_calls(), toolbox.Parse(reply.tool_calls()),
                   {{result}, {}, "", v1::Frame()}, message);
    return message;
  }

  // Every blob is `blob`.
  Json Request(std::vector<Turn> turns, const std::string& blob = "",
               const v1::ModelSettings& settings = {}) const {
    const Conversation conversation{conversation_.start, std::move(turns)};
    const Question question{.model = model_,
                            .conversation = conversation,
                            .settings = settings,
                            .read_blob = [&](const v1::BlobRef&) { return blob; }};
    const EncodedRequest request = testing::Must(RequestEncoder().Encode(question));
    std::string body;
    for (const auto& piece : request.body) body += piece->bytes;
    return Json::parse(body);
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

std::string ChatCalls(const std::string& calls, const std::string& finish = "null") {
  return absl::StrCat(R"({"choices":[{"finish_reason":)", finish, R"(,"delta":{"tool_calls":[)",
                      calls, "]}}]}");
}

std::vector<std::string> InputsOf(const absl::StatusOr<ReplyDecoder::Reply>& reply) {
  const v1::ModelReplied event = testing::Must(reply).event;
  std::vector<std::string> inputs;
  for (const v1::ToolCall& call : event.tool_calls()) inputs.push_back(call.input());
  return inputs;
}

TEST(DialectsTest, EachOpenServersCallsAreToldApart) {
  const Speaker model("qwen3-vl");
  const auto calls = [&](std::vector<std::string> events) {
    for (std::string& event : events) event = ChatCalls(event);
    events.insert(events.end(), {"", ChatCalls("", R"("stop")")});
    return InputsOf(model.Decode(events));
  };
  const auto both = ::testing::ElementsAre(R"({"a":1})", R"({"a":2})");
  EXPECT_THAT(calls({R"({"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\":1}"}})",
                     R"({"index":0,"id":"y","function":{"name":"f","arguments":"{\"a\":2}"}})"}),
              both)
      << "Ollama repeats an index";
  EXPECT_THAT(calls({R"({"index":0,"id":"x","function":{"name":"f","arguments":"{\"a\""}})",
                     R"({"index":1,"id":"y","function":{"name":"f","arguments":"{\"a\":2}"}})",
                     R"({"index":0,"id":"x","function":{"arguments":":1}"}})"}),
              both)
      << "fragments take turns";
  EXPECT_THAT(calls({R"({"function":{"name":"f","arguments":{"a":1}}},)"
                     R"({"function":{"name":"f","arguments":{"a":2}}})"}),
              both)
      << "llama.cpp gives objects";
  EXPECT_THAT(
      calls({R"({"function":{"name":"computer_use","arguments":)"
             R"({"coordinate":"[5, 3]","pixels":"-2","time":"soon","text":"007"}}})"}),
      ::testing::ElementsAre(R"({"coordinate":[5,3],"pixels":-2,"time":"soon","text":"007"})"));
}

TEST(DialectsTest, AReplyThatTheServerGaveUpOnIsAskedForAgain) {
  const Speaker qwen("qwen3-vl");
  EXPECT_THAT(qwen.Decode({ChatCalls("", R"("abort")")}),
              testing::IsError(absl::StatusCode::kUnavailable, "abort"));
  EXPECT_EQ(qwen.Hear(ChatCalls("", R"("repetition")")).stop_reason(), v1::STOP_REASON_INCOMPLETE);
  const Speaker gemini("gemini-3.8-flash");
  EXPECT_EQ(gemini.Hear(R"({"candidates":[{"finishReason":"OTHER"}]})").stop_reason(),
            v1::STOP_REASON_INCOMPLETE);
  EXPECT_EQ(gemini.Hear(R"({"candidates":[{"finishReason":"ESCALATION"}]})").stop_reason(),
            v1::STOP_REASON_REFUSAL);
}

TEST(DialectsTest, EveryKindOfTokenIsCountedOnce) {
  EXPECT_EQ(
      Speaker("gemini-3.8-flash")
          .Hear(R"({"candidates":[{"finishReason":"STOP"}],"usageMetadata":{)"
                R"("promptTokenCount":100,"cachedContentTokenCount":60,"thoughtsTokenCount":2,)"
                R"("toolUsePromptTokenCount":5,"candidatesTokenCount":1}})")
          .usage()
          .ShortDebugString(),
      "input_tokens: 45 output_tokens: 3 cache_read_tokens: 60");
  const v1::Usage usage =
      Speaker("qwen3-vl")
          .Hear(R"({"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":100,)"
                R"("prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}})")
          .usage();
  EXPECT_EQ(usage.input_tokens(), 10);
  EXPECT_EQ(usage.cache_write_tokens(), 30);
}

TEST(DialectsTest, AReplyGoesBackWithoutWhatTheApiWouldRefuse) {
  std::vector<std::string> events;
  for (const char* block :
       {R"({"type":"thinking","signature":"a"})", R"({"type":"text","text":"Hi"})",
        R"({"type":"thinking","signature":"b"})", R"({"type":"text","text":" "})"}) {
    events.push_back(absl::StrCat(R"({"type":"content_block_start","index":)", events.size(),
                                  R"(,"content_block":)", block, "}"));
  }
  events.insert(events.end(), {R"({"type":"message_delta","delta":{"stop_reason":"end_turn"}})",
                               R"({"type":"message_stop"})"});
  EXPECT_EQ(testing::Must(Speaker("claude-sonnet-5-6").Decode(events)).content,
            R"([{"type":"thinking","signature":"a"},{"type":"text","text":"Hi"}])");

  const Speaker gpt("gpt-6.1-sol");
  const std::string content =
      testing::Must(gpt.Decode({OpenAiReply(R"({"type":"message","created_by":"x","content":)"
                                            R"([{"text":"Hi"}]},{"type":"reasoning"})")}))
          .content;
  EXPECT_EQ(gpt.Request({{1, v1::BlobRef()}}, content)["input"].dump(),
            R"([{"type":"message","content":[{"text":"Hi"}]}])");
}

TEST(DialectsTest, WithoutItsComputerToolOpenAiKeepsEveryPictureSoThatTheCacheHits) {
  v1::MessageAdded message;
  message.add_parts()->mutable_image()->mutable_image()->set_sha256(std::string(64, 'a'));
  const auto first_message_lasts = [&](const Speaker& model) {
    return model.Request({{1, message}})["input"][0] ==
           model.Request({{1, message}, {2, message}})["input"][0];
  };
  EXPECT_TRUE(first_message_lasts(Speaker("gpt-6.1-sol", "targets")));
  EXPECT_FALSE(first_message_lasts(Speaker("gpt-6.1-sol")));
}

TEST(DialectsTest, ThinkingIsSwitchedOffInTheWordsOfEachOpenServer) {
  v1::ModelSettings settings;
  settings.set_thinking(v1::THINKING_DISABLED);
  v1::MessageAdded message;
  message.add_parts()->set_text("Go");
  Json request = Speaker("qwen3-vl").Request({{1, message}}, "", settings);
  EXPECT_EQ(request["reasoning_effort"].dump(), R"("none")");
  EXPECT_EQ(request["chat_template_kwargs"].dump(), R"({"enable_thinking":false})");
}

TEST(DialectsTest, AYesIsAcknowledgedEvenIfTheCallIsThenNotRun) {
  const std::string call =
      GeminiCall("click", R"({"x":1,"y":1,"safety_decision":{"decision":"require_confirmation"}})");
  for (const v1::Decision decision : {v1::DECISION_YES, v1::DECISION_NO}) {
    v1::Response response;
    response.set_decision(decision);
    const v1::ToolResult result =
        Speaker("gemini-3.8-flash").Overtake(call, response).tool_results(0);
    EXPECT_TRUE(result.is_error());
    EXPECT_EQ(result.approved_checks().empty(), decision == v1::DECISION_NO);
  }
}

TEST(DialectsTest, GeminiGetsTheScreenInsideTheResponseToACallThatFailed) {
  const v1::MessageAdded message =
      Speaker("gemini-3.8-flash").Fail(GeminiCall("click", R"({"x":1,"y":1})"));
  EXPECT_TRUE(message.parts().empty());
  EXPECT_TRUE(message.tool_results(0).parts().rbegin()->has_image());
}

TEST(DialectsTest, AReplyBeyondAnyModelsIsRefused) {
  const Speaker model("qwen3-vl");
  const auto refused = [](const char* words) {
    return testing::IsError(absl::StatusCode::kInvalidArgument, words);
  };
  const auto with_calls = [&](size_t count) {
    const std::vector<std::string> calls(count, R"({"function":{"name":"f"}})");
    return model.Decode({ChatCalls(absl::StrJoin(calls, ","), R"("stop")")}).status();
  };
  EXPECT_TRUE(with_calls(1024).ok());
  EXPECT_THAT(with_calls(1025), refused("over 1024 tool calls"));
  EXPECT_THAT(model.Decode({ChatReply(std::string(2 << 20, 'a'))}).status(), refused("over 2 MiB"));
  EXPECT_THAT(model.Decode({std::string(9 << 20, ' ')}).status(), refused("over 8 MiB"));
  EXPECT_THAT(model.Decode({R"({"a":)" + std::string(1000, '[')}).status(),
              refused("nested too deeply"));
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
