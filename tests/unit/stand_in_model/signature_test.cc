#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

auto IsStaleAt(int message) {
  return IsInvalid("messages." + std::to_string(message) +
                   ".content.0: Invalid `signature` in `thinking` block. The block is bound to a "
                   "different conversation.");
}

// Messages 1, 3 and 5 are replies that start with thinking; 2, 4 and 6 hold a screenshot.
class SignatureTest : public ::testing::Test {
 protected:
  SignatureTest() {
    request_["system"] = "Be careful.";
    for (int i = 0; i < 3; ++i) api_.Step(request_, ImageBlock(Png(20, 20)));
  }

  Json& Content(int message) { return request_["messages"][message]["content"]; }
  Outcome Send() { return api_.Send(request_); }

  Api api_;
  Json request_ = FirstRequest();
};

TEST_F(SignatureTest, HoldsInAnotherProcessOfTheStandIn) {
  EXPECT_THAT(Api().Send(request_), IsAccepted());
}

TEST_F(SignatureTest, TouchingAnOldScreenshotInvalidatesWhatFollows) {
  Content(4)[0]["content"][0] = ImageBlock(Png(20, 20, {{0, 0, 1, 1, kRed}}));
  EXPECT_THAT(Send(), IsStaleAt(5));
  Content(2)[0]["content"] = "removed";
  EXPECT_THAT(Send(), IsStaleAt(3));
}

TEST_F(SignatureTest, DeletingOrInsertingEarlierContentInvalidatesWhatFollows) {
  Json& messages = request_["messages"];
  messages.erase(messages.begin() + 3, messages.begin() + 5);
  EXPECT_THAT(Send(), IsStaleAt(3));
  messages.insert(messages.begin(), Json{{"role", "user"}, {"content", "Merged with the next"}});
  EXPECT_THAT(Send(), IsStaleAt(1));
}

TEST_F(SignatureTest, ChangingTheSystemPromptInvalidatesAll) {
  request_["system"] = "Be careful today.";
  EXPECT_THAT(Send(), IsStaleAt(1));
}

TEST_F(SignatureTest, ChangingTheToolsInvalidatesAll) {
  request_["tools"][0]["configs"]["zoom"]["enabled"] = false;
  EXPECT_THAT(Send(), IsStaleAt(1));
}

TEST_F(SignatureTest, ABlockBetweenTwoOthersCannotBeLeftOut) {
  Content(3).erase(0);
  EXPECT_THAT(Send(), IsStaleAt(5));
}

TEST_F(SignatureTest, ABlockThatWasLeftOutCannotBePutBack) {
  const Json whole = Content(5);
  Content(5).erase(0);
  api_.Step(request_);
  EXPECT_THAT(Send(), IsAccepted());
  Content(5) = whole;
  EXPECT_THAT(Send(), IsStaleAt(7));
}

TEST_F(SignatureTest, TheOldestTheNewestOrAllBlocksCanBeLeftOut) {
  for (const int message : {1, 5, 3}) {
    Content(message).erase(0);
    EXPECT_THAT(Send(), IsAccepted()) << message;
  }
}

TEST_F(SignatureTest, FormAndCacheMarkersDoNotMatter) {
  Content(2)[0]["cache_control"] = {{"type", "ephemeral"}};
  request_["tools"][0]["cache_control"] = {{"type", "ephemeral"}};
  Content(0) = "Do the task";
  request_["messages"].push_back({{"role", "user"}, {"content", "And then"}});
  const std::string sorted_and_indented = nlohmann::json::parse(request_.dump()).dump(2);
  EXPECT_THAT(api_.SendText(sorted_and_indented), IsAccepted());
}

TEST_F(SignatureTest, SettingsDoNotMatter) {
  api_.headers["anthropic-beta"] = "context-management-2025-06-27";
  request_.update(Json::parse(R"({"model": "claude-opus-5-6", "max_tokens": 9,
      "output_config": {"effort": "low"}, "tool_choice": {"type": "none"}, "metadata": {},
      "thinking": {"type": "adaptive", "display": "summarized"},
      "context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}})"));
  EXPECT_THAT(Send(), IsAccepted());
}

TEST_F(SignatureTest, OlderModelsDoNotCheckThePrefix) {
  request_["model"] = "claude-opus-5";
  Content(2)[0]["content"] = "removed";
  EXPECT_THAT(Send(), IsAccepted());
}

TEST_F(SignatureTest, ThinkingCannotBeEdited) {
  Content(5)[0]["thinking"] = "Something else";
  EXPECT_THAT(Send(), IsInvalid("in the latest assistant message cannot be modified"));
}

TEST_F(SignatureTest, DropBlockDropsStaleBlocksButNotDamagedOnes) {
  api_.headers["anthropic-beta"] = "thinking-binding-controls-2026-08-01";
  request_["thinking"] = {{"type", "adaptive"},
                          {"block_binding", {{"prefix_mismatch_behavior", "drop_block"}}}};
  EXPECT_EQ(Send().body["input_transformations"], Json::array());
  Content(4)[0]["content"] = "removed";
  const Json dropped = Json::parse(R"([{"type": "thinking_dropped",
      "path": "messages.5.content.0", "reason": "prefix_binding_mismatch"}])");
  EXPECT_EQ(api_.Step(request_)["input_transformations"], dropped);
  EXPECT_EQ(Send().body["input_transformations"], dropped);

  for (const std::string& damaged : {std::string(), std::string(64, '0')}) {
    Content(1)[0]["signature"] = damaged;
    EXPECT_EQ(Send().error, "messages.1.content.0: Invalid `signature` in `thinking` block.");
  }
}

}  // namespace
}  // namespace steadyhand::stand_in
