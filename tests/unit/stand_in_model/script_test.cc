#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

std::string Turns(const std::string& turns) { return "conversations: [{turns: [" + turns + "]}]"; }

TEST(ScriptTest, AMistakeIsReportedWithItsPlace) {
  for (const auto& [script, words] : std::vector<std::pair<std::string, std::string>>{
           {"", R"(1: "conversations" is missing)"},
           {"\nconversations: [", "2: end of sequence"},
           {"conversations: &a [*a]", "contains itself"},
           {"seed: 1\nseed: 2", "2: seed: given twice"},
           {"logBodies: no\nlog_bodies: no", "2: log_bodies: given twice"},
           {"conversations: [{capture: '(', turns: []}]", "conversations[0].capture: missing )"},
           {Turns("{}, {txt: a}"),
            R"(1: conversations[0].turns[1]: unknown key "txt". Did you mean "text"?)"},
           {Turns("{delay: 5}"), "delay: expected a duration"},
           {Turns("{faults: [explode]}"), R"(unknown value "explode". Choose from: status)"},
           {Turns(R"({faults: [{status: 500, headers: {a: "b\nc"}}]})"), "line break"},
           {Turns("{calls: [{name: a, input: {at: {find: {color: red}}}}]}"),
            "input.at.find.color"},
           {Turns("{calls: [{name: a, input: {at: {find: {picture: no.png}}}}]}"), "no.png"},
       }) {
    EXPECT_THAT(ParseScript(script, "/"),
                testing::IsError(absl::StatusCode::kInvalidArgument, words));
  }
}

TEST(ScriptTest, IsReadAsLenientlyAsASpec) {
  const Script script = testing::Must(ParseScript(
      "\uFEFFlogBodies: No\r\nchat: {calls: XML}\r\nconversations:\r\n  matchLast: 42\r\n"
      "  turns: {text: 007, delay: 2 min, faults: HangUp, repeat: Forever,\r\n"
      "          calls: {name: a, input: {someKey: 007, b: 7, c: no, d: '7', e: true, f: }}}\r\n",
      "/"));
  EXPECT_FALSE(script.log_bodies);
  EXPECT_EQ(script.chat.calls, ChatStyle::Calls::kXml);
  EXPECT_EQ(script.conversations.at(0).match_last, "42");
  const Turn& turn = script.conversations.at(0).turns.at(0);
  EXPECT_EQ(turn.reply.text, "007");
  EXPECT_EQ(turn.delay, absl::Minutes(2));
  EXPECT_EQ(turn.repeat, kUnlimited);
  EXPECT_EQ(turn.faults.at(0).name, "hang_up");
  EXPECT_EQ(turn.reply.calls.at(0).input,
            R"({"someKey":"007","b":7,"c":"no","d":"7","e":true,"f":null})");
}

TEST(ScriptTest, TheFirstMatchingConversationAnswers) {
  Api api(R"(conversations:
    - {match_system: judge, turns: [{text: verdict}]}
    - {match_last: Summarize, turns: [{text: summary, repeat: forever}]}
    - {match: apple, turns: [{text: first}]}
    - {match: pie, turns: [{text: second}]})");
  const auto text = [&](const Json& request) {
    return api.Send(request).body["content"].back()["text"];
  };
  EXPECT_EQ(text(FirstRequest("cherry pie")), "second");
  EXPECT_THAT(api.Send(FirstRequest("soup")), IsInvalid(R"(no conversation matches "soup")"));
  Json request = FirstRequest("apple pie");
  EXPECT_EQ(api.Step(request, "More")["content"].back()["text"], "first");
  EXPECT_THAT(api.Send(request), IsInvalid("conversation 3, turn 2: the conversation has no such"));
  request["messages"].back()["content"] = "Summarize";
  EXPECT_EQ(text(request), "summary");
  request = FirstRequest("apple");
  request["system"] = "You judge.";
  EXPECT_EQ(text(request), "verdict");
}

TEST(ScriptTest, FillsInWordsOfTheTaskAndTheTurn) {
  Api api(R"(conversations:
    - capture: 'type (.+)'
      turns:
        - calls: [screenshot]
        - repeat: 2
          calls: [{name: type, input: {text: "{1} {turn}/{round} {9}", count: 5, word: "5"}}])");
  Json request = FirstRequest(R"(type "é\{turn})");
  api.Step(request);
  api.Step(request);
  EXPECT_EQ(api.Step(request)["content"].back()["input"],
            (Json{{"text", R"("é\{turn} 3/2 {9})"}, {"count", 5}, {"word", "5"}}));
  EXPECT_THAT(api.Send(FirstRequest("click")), IsInvalid("does not match"));
}

TEST(ScriptTest, ExpectationsSeeToolResults) {
  Api api(Turns("{calls: [bash]}, {text: a, expect: {contains: [one, two], not_contains: bad}}"));
  const auto after = [&](const char* result) {
    Json request = FirstRequest("one two");
    api.Step(request, result);
    return api.Send(request);
  };
  EXPECT_THAT(after("two, one"), IsAccepted());
  EXPECT_THAT(after("one"), IsInvalid(R"(to contain "two", but it is "one")"));
  EXPECT_THAT(after("one bad two"), IsInvalid(R"(not to contain "bad")"));
}

TEST(ScriptTest, CallsTakeTheFormThatTheRequestDeclared) {
  Api api(
      Turns("{thinking: false, calls: [{name: key, input: {text: a}}, screenshot, bash, "
            "{name: fly, toolset: computer}]}"));
  const auto calls = [&](const Json& request) {
    std::vector<std::string> seen;
    for (const Json reply = api.Send(request).body; const Json& call : reply.at("content")) {
      seen.push_back(call.value("toolset_name", "") + "." + call.value("name", "") +
                     call["input"].dump());
    }
    return seen;
  };
  Json request = FirstRequest();
  EXPECT_THAT(calls(request),
              ::testing::ElementsAre(R"(computer.key{"text":"a"})", "computer.screenshot{}",
                                     ".bash{}", "computer.fly{}"));
  api.headers["anthropic-beta"] = "computer-use-2025-11-24";
  request.update(Json::parse(R"({"model": "claude-opus-4-7", "tools": [{"name": "computer",
      "type": "computer_20251124", "display_width_px": 9, "display_height_px": 9}]})"));
  EXPECT_THAT(calls(request), ::testing::ElementsAre(R"(.computer{"action":"key","text":"a"})",
                                                     R"(.computer{"action":"screenshot"})",
                                                     ".bash{}", R"(.computer{"action":"fly"})"));
}

TEST(ScriptTest, ThinksWhenTheModelWouldAndShowsItOnRequest) {
  Api api(Turns("{thinking: Hmm, text: Done}"));
  Json request = FirstRequest();
  const auto first_block = [&] { return api.Send(request).body["content"][0]; };
  EXPECT_EQ(first_block()["thinking"], "");
  request["model"] = "claude-opus-4-8";
  EXPECT_EQ(first_block()["type"], "text");
  request["thinking"] = {{"type", "adaptive"}, {"display", "summarized"}};
  EXPECT_EQ(first_block()["thinking"], "Hmm");
}

TEST(ScriptTest, APausedReplyCanBeSentBackAsItIs) {
  Api api(Turns("{text: a, stop_reason: pause_turn}, {text: b, stop_reason: refusal}"));
  Json request = FirstRequest();
  EXPECT_EQ(api.Step(request)["stop_reason"], "pause_turn");
  request["messages"].erase(2);
  EXPECT_EQ(api.Send(request).body["stop_details"]["type"], "refusal");
}

TEST(ScriptTest, EachTaskAndTurnMeetsEachFaultOnce) {
  Api api(Turns("{calls: [wait], repeat: 2, faults: [{status: 529, times: 2}, {status: 500}]}"));
  const auto statuses = [&](const Json& request) {
    std::vector<int> seen(5);
    for (int& status : seen) status = api.Send(request).status;
    return seen;
  };
  const std::vector expected = {529, 529, 500, 200, 200};
  Json request = FirstRequest("one");
  EXPECT_EQ(statuses(request), expected);
  EXPECT_EQ(statuses(FirstRequest("two")), expected);
  api.Step(request);
  EXPECT_EQ(statuses(request), expected);
}

TEST(ScriptTest, AnEmptyReplyIsNotRepeatedWhenTheClientAddsANudge) {
  Api api(Turns("{text: Done, faults: [{reply: {}}]}"));
  Json request = FirstRequest();
  const Json empty = api.Send(request).body;
  EXPECT_EQ(empty["content"], Json::array());
  EXPECT_EQ(empty["stop_reason"], "end_turn");
  request["messages"].push_back({{"role", "user"}, {"content", "Go on"}});
  EXPECT_EQ(api.Send(request).body["content"].back()["text"], "Done");
}

}  // namespace
}  // namespace steadyhand::stand_in
