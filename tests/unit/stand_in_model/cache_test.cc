#include "services/stand_in_model/anthropic/prompt_cache.h"
#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

using ::testing::FieldsAre;

// The toolset costs 4500 tokens, and the task 100.
class CacheTest : public ::testing::Test {
 protected:
  InputUsage Use() {
    const std::string text = request_.dump();
    const ElidedBody body(text);
    const Document document = testing::Must(ParseJson(body.text()));
    return anthropic::UseCache(
        cache_, testing::Must(anthropic::ReadRequest(api_.headers, *document, body, {}, {})), now_);
  }

  void MarkTools(const char* ttl = "5m") {
    request_["tools"][0]["cache_control"] = {{"type", "ephemeral"}, {"ttl", ttl}};
  }
  void MarkEnd() { request_["cache_control"] = {{"type", "ephemeral"}}; }
  void AddBlocks(int count) {
    for (int i = 0; i < count; ++i) {
      request_["messages"][0]["content"].push_back({{"type", "text"}, {"text", "more"}});
    }
  }

  Api api_{"conversations: [{turns: [{calls: [{name: key, input: {a: 1, b: 2}}]}]}]"};
  Json request_ = FirstRequest(std::string(400, 'a'));
  PrefixStore cache_;
  absl::Time now_;
};

TEST_F(CacheTest, WritesOnlyAtMarkersAndThenReads) {
  EXPECT_THAT(Use(), FieldsAre(4600, 0, 0, 0));
  MarkTools("1h");
  MarkEnd();
  EXPECT_THAT(Use(), FieldsAre(0, 0, 100, 4500));
  EXPECT_THAT(Use(), FieldsAre(0, 4600, 0, 0));
}

TEST_F(CacheTest, TheReplyReportsIt) {
  MarkTools();
  EXPECT_EQ(api_.Send(request_).body["usage"]["cache_creation_input_tokens"], 4500);
  const Json usage = api_.Send(request_).body["usage"];
  EXPECT_EQ(usage["cache_read_input_tokens"], 4500);
  EXPECT_EQ(usage["input_tokens"], 100);
}

TEST_F(CacheTest, AShortPrefixIsNotCached) {
  request_.erase("tools");
  MarkEnd();
  Use();
  EXPECT_THAT(Use(), FieldsAre(100, 0, 0, 0));
}

TEST_F(CacheTest, AHitRenewsAnEntryThatWouldLapse) {
  MarkEnd();
  Use();
  for (int i = 0; i < 2; ++i) {
    now_ += absl::Minutes(4);
    EXPECT_EQ(Use().read, 4600);
  }
  now_ += absl::Minutes(6);
  EXPECT_EQ(Use().read, 0);
}

TEST_F(CacheTest, LooksBackTwentyPositions) {
  MarkEnd();
  Use();
  AddBlocks(19);
  EXPECT_THAT(Use(), FieldsAre(0, 4600, 19, 0));
  AddBlocks(20);
  EXPECT_EQ(Use().read, 0);
}

TEST_F(CacheTest, ABatchIsOnePositionWhoseMarkersActAtItsEnd) {
  MarkEnd();
  Use();
  request_.erase("cache_control");
  std::string calls;
  for (int i = 0; i < 30; ++i) calls += "wait,";
  Api("conversations: [{turns: [{calls: [" + calls + "]}]}]").Step(request_);
  request_["messages"][2]["content"][0]["cache_control"] = {{"type", "ephemeral"}};
  EXPECT_THAT(Use(), FieldsAre(0, 4600, ::testing::Gt(0), 0));
}

TEST_F(CacheTest, SettingsInvalidateTheirPartOfThePrompt) {
  MarkTools();
  MarkEnd();
  Use();
  request_["output_config"]["effort"] = "low";
  EXPECT_EQ(Use().read, 4500);
  request_["tool_choice"]["type"] = "none";
  EXPECT_EQ(Use().read, 4500);
  request_["messages"][0]["content"].push_back(ImageBlock(Png(1, 1)));
  EXPECT_EQ(Use().read, 4500);
  request_["messages"][0]["content"].push_back(ImageBlock(Png(1, 1)));
  EXPECT_EQ(Use().read, 4601);
  request_["model"] = "claude-opus-5-6";
  EXPECT_EQ(Use().read, 0);
}

TEST_F(CacheTest, TheOrderOfACallsKeysMatters) {
  MarkEnd();
  Use();
  api_.Step(request_);
  Use();
  EXPECT_GT(Use().read, 4600);
  request_["messages"][1]["content"][1]["input"] = {{"b", 2}, {"a", 1}};
  EXPECT_EQ(Use().read, 4600);
}

}  // namespace
}  // namespace steadyhand::stand_in
