#include <absl/strings/str_replace.h>

#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

struct Case {
  // Members to merge into a good request. Single quotes stand for double ones.
  std::string change;
  // Empty if the request is to be accepted.
  std::string error;
  std::string beta;
};

void Check(const std::vector<Case>& cases) {
  for (const auto& [change, error, beta] : cases) {
    Api api;
    api.headers["anthropic-beta"] = beta;
    Json request = FirstRequest();
    request.merge_patch(Json::parse("{" + absl::StrReplaceAll(change, {{"'", "\""}}) + "}"));
    if (error.empty()) {
      EXPECT_THAT(api.Send(request), IsAccepted()) << change;
    } else {
      EXPECT_THAT(api.Send(request), IsInvalid(error)) << change;
    }
  }
}

std::string On(const std::string& model, const std::string& change) {
  return "'model':'claude-" + model + "','tools':[]," + change;
}

std::string Toolset(const std::string& members) {
  return "'tools':[{'type':'computer_toolset_20260801'," + members + "}]";
}

std::string Talk(const std::string& assistant, const std::string& user) {
  return "'messages':[{'role':'user','content':'go'},{'role':'assistant','content':[" + assistant +
         "]},{'role':'user','content':[" + user + "]}]";
}

constexpr const char* kCall =
    "{'type':'tool_use','id':'a','name':'key','toolset_name':'computer','input':{}}";
constexpr const char* kText = "{'type':'text','text':'hi'}";

std::string Result(const std::string& members = "'content':'OK'") {
  return "{'type':'tool_result','tool_use_id':'a','toolset_name':'computer'," + members + "}";
}

TEST(RejectionTest, TakesOnlyItsOwnKeyInEitherHeader) {
  Api api;
  api.headers["x-api-key"] = "other";
  EXPECT_THAT(api.Send(FirstRequest()), IsRejected(401, "invalid x-api-key"));
  api.headers.erase("x-api-key");
  EXPECT_EQ(api.Send(FirstRequest()).body["error"]["type"], "authentication_error");
  api.headers["authorization"] = "Bearer other";
  EXPECT_EQ(api.Send(FirstRequest()).status, 401);
  api.headers["authorization"] = "Bearer key";
  EXPECT_THAT(api.Send(FirstRequest()), IsAccepted());
}

TEST(RejectionTest, NeedsAKnownVersionAndContentType) {
  for (const char* name : {"anthropic-version", "content-type"}) {
    Api api;
    api.headers[name] = "other";
    EXPECT_THAT(api.Send(FirstRequest()), IsInvalid(name));
    api.headers.erase(name);
    EXPECT_THAT(api.Send(FirstRequest()), IsInvalid(name));
  }
}

TEST(RejectionTest, OnlyTheOlderVersionTakesATemperature) {
  Api api;
  Json request = FirstRequest();
  request["temperature"] = 1;
  EXPECT_THAT(api.Send(request), IsInvalid("temperature"));
  api.headers["anthropic-version"] = "2023-06-01";
  EXPECT_THAT(api.Send(request), IsAccepted());
}

TEST(RejectionTest, RefusesBodiesThatAreNotUnicodeJson) {
  Api api;
  const std::string good = FirstRequest("TASK").dump();
  for (const char* text : {"\\ud83d", "\\ude00", "\xff", "\xed\xa0\xbd", "\n", "\""}) {
    EXPECT_THAT(api.SendText(absl::StrReplaceAll(good, {{"TASK", text}})),
                IsInvalid("not valid JSON"));
  }
  EXPECT_THAT(api.SendText(absl::StrReplaceAll(good, {{"TASK", R"(\ud83d\ude00\u0000)"}})),
              IsAccepted());
  EXPECT_THAT(api.SendText(std::string(100'000, '[')), IsInvalid("nested too deeply"));
  EXPECT_THAT(api.SendText("[]"), IsInvalid("dictionary"));
}

TEST(RejectionTest, AnswersWhateverIsPutInPlaceOfAnyValue) {
  Api api;
  Json request = FirstRequest();
  api.Step(request, ImageBlock(Png(8, 8)));
  const Json leaves = request.flatten();
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
      for (const Json& wrong : Json::parse(R"([null, -1, "", [], {}, [null], true])")) {
        Json changed = request;
        changed[place] = wrong;
        EXPECT_THAT(api.Send(changed).status, ::testing::AnyOf(200, 400, 404)) << changed;
      }
    }
  }
}

TEST(RejectionTest, KnowsOnlyRealModelsAndThoseOfTheScript) {
  Json request = FirstRequest();
  request["model"] = "mine";
  EXPECT_THAT(Api().Send(request), IsRejected(404, "model: mine"));
  Api api(std::string(kEndlessScript) + "\nmodels: {mine: claude-opus-5-6}");
  EXPECT_EQ(api.Send(request).body["model"], "mine");
}

TEST(RejectionTest, ChecksFields) {
  Check({
      {"'extra':1", "extra: Extra inputs are not permitted"},
      {"'max_tokens':null", "max_tokens: Field required"},
      {"'max_tokens':'9'", "valid integer"},
      {"'messages':[]", "messages are required"},
      {"'context_management':{}", "context_management: Extra inputs"},
      {"'context_management':{}", "", "other, context-management-2025-06-27"},
      {"'max_tokens':128000", ""},
      {"'max_tokens':128001", "maximum allowed"},
      {On("haiku-4-5", "'max_tokens':64001"), "maximum allowed"},
  });
}

TEST(RejectionTest, ChecksThinkingAndEffortAgainstTheModel) {
  const std::string budget = "'thinking':{'type':'enabled','budget_tokens':";
  const std::string binding =
      "'thinking':{'type':'adaptive','block_binding':{'prefix_mismatch_behavior':'error'}}";
  Check({
      {budget + "1024}", R"("thinking.type.enabled" is not supported for this model.)"},
      {"'thinking':{'type':'disabled'}", R"("thinking.type.disabled" is not supported)"},
      {"'thinking':{'type':'between_tools'}", "between_tools\" is not supported"},
      {On("sonnet-5-5", "'thinking':{'type':'between_tools'}"), ""},
      {On("opus-5", "'thinking':{'type':'disabled'},'output_config':{'effort':'max'}"), "effort"},
      {On("sonnet-5", "'thinking':{'type':'disabled'},'output_config':{'effort':'max'}"), ""},
      {On("haiku-4-5", "'thinking':{'type':'adaptive'}"), "adaptive thinking is not supported"},
      {On("haiku-4-5", budget + "1024}"), ""},
      {On("haiku-4-5", budget + "1023}"), "1024"},
      {On("haiku-4-5", budget + "4096}"), "greater than `thinking.budget_tokens`"},
      {On("haiku-4-5", budget + "1024}," + Talk(kCall, Result())), "start with a thinking block"},
      {On("haiku-4-5", "'output_config':{'effort':'low'}"), "does not support effort"},
      {On("opus-4-6", "'output_config':{'effort':'xhigh'}"), "does not support effort"},
      {On("opus-4-7", "'output_config':{'effort':'xhigh'}"), ""},
      {"'thinking':{'type':'adaptive','display':'updates'}", "thinking.display"},
      {"'thinking':{'type':'adaptive','display':'updates'}", "",
       "thinking-display-updates-2026-08-18"},
      {binding, "block_binding: Extra inputs are not permitted"},
      {binding, "", "thinking-binding-controls-2026-08-01"},
  });
}

TEST(RejectionTest, ChecksToolVersionsAgainstTheModel) {
  const auto legacy = [](const std::string& model, const std::string& version) {
    return "'model':'claude-" + model + "','tools':[{'type':'computer_" + version +
           "','name':'computer','display_width_px':1,'display_height_px':1}]";
  };
  Check({
      {legacy("opus-5-5", "20251124"),
       "'claude-opus-5-5' does not support tool types: computer_20251124."},
      {legacy("opus-4-7", "20251124"), "computer-use-2025-11-24"},
      {legacy("opus-4-7", "20251124"), "", "computer-use-2025-11-24"},
      {legacy("opus-4-7", "20250124"), "does not support tool types"},
      {legacy("haiku-4-5-20251001", "20250124"), "", "computer-use-2025-01-24"},
      {"'model':'claude-opus-4-7'", "does not support tool types: computer_toolset_20260801"},
      {"'tools':[{'type':'bash_20250124','name':'sh'}]", "tools.0.name"},
      {"'tools':[{'type':'bash_19990101','name':'bash'}]", "bash_19990101"},
  });
}

TEST(RejectionTest, ChecksDeclarations) {
  std::string all_off;
  for (const char* member :
       {"zoom", "left_click", "right_click", "middle_click", "double_click", "triple_click",
        "left_click_drag", "mouse_move", "left_mouse_down", "left_mouse_up", "cursor_position",
        "scroll", "type", "key", "hold_key", "wait"}) {
    all_off += std::string("'") + member + "':{'enabled':false},";
  }
  const std::string schema = "'input_schema':{'type':'object'}";
  Check({
      {Toolset("'name':'computer'"), "name: Extra inputs"},
      {Toolset("'display_width_px':1"), "display_width_px: Extra inputs"},
      {Toolset("'strict':true"), "strict: Extra inputs"},
      {Toolset("'configs':{'fly':{}}"), "fly: Extra inputs"},
      {Toolset("'configs':{'key':{'speed':1}}"), "speed: Extra inputs"},
      {Toolset("'configs':{'key':{'defer_loading':true}}"), "same `defer_loading`"},
      {Toolset("'configs':{" + all_off + "'screenshot':{}}"), ""},
      {Toolset("'configs':{" + all_off + "'screenshot':{'enabled':false}}"), "At least one"},
      {Toolset("'configs':{}},{'type':'computer_toolset_20260801'"), "must be unique"},
      {Toolset("'configs':{}},{'name':'computer'," + schema), "Tool names must be unique"},
      {Toolset("'configs':{}},{'name':'key'," + schema), ""},
      {Toolset("'configs':{}},{'type':'browser_toolset_20260801'"), ""},
      {Toolset("'configs':{}"), "fine-grained", "fine-grained-tool-streaming-2025-05-14"},
      {"'tools':[{'name':'a b'," + schema + "}]", "should match pattern"},
      {"'tools':[{'name':'a','input_schema':{'anyOf':[]}}]", "at the top level"},
      {"'tool_choice':{'type':'any'}", R"(tool_choice: type "tool" and "any" are not supported)"},
      {"'model':'claude-opus-5','tool_choice':{'type':'any'}", ""},
      {"'model':'claude-opus-5','tool_choice':{'type':'tool','name':'computer'}", "not a toolset"},
      {"'model':'claude-opus-5','tool_choice':{'type':'tool','name':'key'}", "or a member"},
  });
}

TEST(RejectionTest, ChecksCallsAndResults) {
  const std::string call = kCall;
  const std::string unanswered = "`tool_use` ids were found without `tool_result` blocks";
  Check({
      {Talk(call, Result() + "," + kText), ""},
      {Talk(call, kText), unanswered},
      {Talk(call, kText + ("," + Result())), unanswered},
      {Talk(kText, Result()), "unexpected `tool_use_id` found in `tool_result` blocks"},
      {Talk(call, Result() + "," + Result()), "unexpected `tool_use_id`"},
      {Talk(call + "," + call, Result()), "`tool_use` ids must be unique"},
      {Talk(call, "{'type':'tool_result','tool_use_id':'a'}"), "toolset_name"},
      {Talk("{'type':'tool_use','id':'a','name':'bash','input':{}}", Result()), "toolset_name"},
      {Talk("{'type':'tool_use','id':'a','name':'bash','input':'{'}", Result()), "dictionary"},
      {Talk(call, Result("'is_error':true,'content':'no'")), ""},
      {Talk(call, Result("'is_error':true,'content':''")), "content cannot be empty"},
      {Talk(call, Result("'is_error':true,'content':[" + ImageBlock(Png(1, 1)).dump() + "]")),
       "all content must be type `text` if `is_error` is true"},
  });
}

TEST(RejectionTest, ChecksMessages) {
  const std::string user = "{'role':'user','content':'go'}";
  const std::string prefill = "'messages':[" + user + ",{'role':'assistant','content':'I'}]";
  const std::string system = "'messages':[" + user + ",{'role':'system','content':'Note'}";
  Check({
      {Talk(kText, "{'type':'text','text':''}"), "text content blocks must be non-empty"},
      {Talk(kText, ""), "user messages must have non-empty content"},
      {Talk("", kText), "non-empty content"},
      {Talk("{'type':'thinking','thinking':'','signature':'x'}", kText), "cannot be `thinking`"},
      {Talk("{'type':'document'}", kText), "`document` blocks are not allowed"},
      {Talk("{'type':'newer_block'}", kText), ""},
      {Talk(kText, "{'type':'text','text':'a','citations':[{}]}"), "citations"},
      {prefill, "This model does not support assistant message prefill."},
      {On("haiku-4-5", prefill), ""},
      {system + "]", ""},
      {system + "," + user + "]", "must not precede"},
      {On("sonnet-5", system + "]"), "role 'system' is not supported"},
  });
}

TEST(RejectionTest, ChecksCacheMarkers) {
  const std::string marker = "'cache_control':{'type':'ephemeral'}";
  const std::string brief = "{'type':'text','text':'a'," + marker + "}";
  const std::string lasting =
      "{'type':'text','text':'a','cache_control':{'type':'ephemeral','ttl':'1h'}}";
  const std::string four = Talk(lasting + "," + brief, brief + "," + brief);
  Check({
      {four, ""},
      {four + "," + Toolset(marker), "A maximum of 4 blocks with cache_control may be provided"},
      {four + "," + marker, "A maximum of 4"},
      {Talk(brief, lasting), "must not come after"},
      {Talk(kText, lasting) + "," + marker, "different ttl"},
      {Talk(kCall, Result("'content':[" + brief + "]")), "may not be specified within"},
      {Talk("{'type':'thinking','thinking':'','signature':'x'," + marker + "}," + kText, kText),
       "cache_control: Extra inputs"},
  });
}

TEST(RejectionTest, AScriptLowersTheLimits) {
  const auto limited = [](const std::string& limits, const Json& request) {
    return Api(std::string(kEndlessScript) + "\nlimits: {" + limits + "}").Send(request);
  };
  Json request = FirstRequest();
  request["messages"][0]["content"].push_back(ImageBlock(Png(1, 1)));
  EXPECT_THAT(limited("images: 1, context_tokens: 5000, body_bytes: 1000", request), IsAccepted());
  EXPECT_THAT(limited("images: 0", request), IsInvalid("too many images and documents"));
  EXPECT_THAT(limited("context_tokens: 4500", request), IsInvalid("prompt is too long"));
  EXPECT_EQ(limited("body_bytes: 100", request).body["error"]["type"], "request_too_large");
}

}  // namespace
}  // namespace steadyhand::stand_in
