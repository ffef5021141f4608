#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "services/stand_in_model/cloud/aws_credentials.h"
#include "services/stand_in_model/cloud/google_credentials.h"
#include "services/stand_in_model/cloud/tokens.h"
#include "tests/unit/stand_in_model/dialogue.h"

namespace steadyhand::stand_in {
namespace {

TEST(PlatformTest, EachCloudHasItsOwnBody) {
  const Json by_url = {{"type", "url"}, {"url", "http://127.0.0.1/a.png"}};
  Dialogue("bedrock", kEndlessScript)
      .ExpectRefusals(
          {{SetAt("/model", "claude-sonnet-5-6"), "model: claude-sonnet-5-6"},
           {SetAt("/anthropic_version", "2026-10-21"), "anthropic_version: Extra"},
           {SetAt("/messages/0/content/1", ImageBlock(Png(9, 9) + std::string(4 << 20, 'x'))),
            "5 MB"}});
  Dialogue("bedrock-invoke", kEndlessScript)
      .ExpectRefusals(
          {{SetAt("/model", "x"), "model: Extra"},
           {SetAt("/stream", false), "stream: Extra"},
           {RemoveAt("/anthropic_version"), "anthropic_version: Field required"},
           {SetAt("/cache_control", {{"type", "ephemeral"}}), "cache_control: Extra"},
           {SetAt("/anthropic_beta", Json::array({"compact-2026-09-04"})), "invalid beta flag"},
           {SetAt("/system", std::string(20 << 20, 'a')), "maximum allowed number of bytes"}});
  Dialogue vertex("vertex", kEndlessScript);
  vertex.ExpectRefusals({{SetAt("/model", "x"), "model: Extra"},
                         {SetAt("/anthropic_version", "bedrock-2023-05-31"), "anthropic_version"},
                         {SetAt("/anthropic_beta", Json::array()), "anthropic_beta: Extra"},
                         {SetAt("/messages/0/content/1/source", by_url), "'base64'"}});
  absl::StrReplaceAll({{"global", "us-east5"}}, &vertex.path);
  EXPECT_THAT(vertex.Ask(), IsRejected(404, "only in the locations"));
}

TEST(PlatformTest, InvokeModelKnowsAnOlderModelOnlyWithItsVersion) {
  Dialogue model("bedrock-invoke", kEndlessScript);
  model.request["anthropic_version"] = "bedrock-2023-05-31";
  model.request.erase("tools");
  for (const auto& [id, version] :
       {std::pair("claude-opus-4-6", "-v1"), std::pair("claude-haiku-4-5-20251001", "-v1:0")}) {
    model.path = absl::StrCat("/model/global.anthropic.", id, "/invoke");
    EXPECT_THAT(model.Ask(), IsInvalid("model identifier is invalid"));
    model.path = absl::StrCat("/model/global.anthropic.", id, version, "/invoke");
    EXPECT_THAT(model.Ask(), IsAccepted());
  }
}

TEST(CredentialsTest, TokensExpireAndServeOnePurpose) {
  const absl::Time past = absl::Now() - absl::Seconds(1);
  const std::string live = IssueToken("ASIA1", past + absl::Hours(1));
  EXPECT_TRUE(AwsSecretOf("ASIA1", live).ok());
  EXPECT_FALSE(AwsSecretOf("ASIA2", live).ok());
  EXPECT_THAT(AwsSecretOf("ASIA1", IssueToken("ASIA1", past)).status().ToString(),
              ::testing::HasSubstr("expired"));

  EXPECT_EQ(GrantFromMetadata({}, absl::Hours(1)).status, 403);
  const auto granted_for = [](absl::Duration lifetime) {
    const HttpResponse grant =
        GrantFromMetadata({.headers = {{"metadata-flavor", "Google"}}}, lifetime);
    return CheckGoogleToken(
        {.headers = {
             {"authorization", "Bearer " + Json::parse(grant.body).value("access_token", "")}}});
  };
  EXPECT_TRUE(granted_for(absl::Hours(1)).ok());
  EXPECT_THAT(granted_for(absl::ZeroDuration()).ToString(), ::testing::HasSubstr("expired"));
}

class CompactionTest : public ::testing::Test {
 protected:
  CompactionTest() {
    model_.headers["anthropic-beta"] = "compact-2026-09-04";
    model_.request["cache_control"]["type"] = "ephemeral";
    model_.Advance();
  }

  Json Compact() {
    Json request = model_.request;
    request["compaction"]["type"] = "summarize";
    return model_.Send(request).body;
  }

  Dialogue model_{"anthropic", R"(conversations: [{turns: [
      {calls: [{name: type, input: {text: "{turn}"}}], repeat: forever}]}])"};
};

TEST_F(CompactionTest, KeptTurnsKeepTheirThinkingAndTheirCount) {
  const Json summary = Compact();
  EXPECT_EQ(summary["usage"]["cache_read_input_tokens"], 0);
  EXPECT_GT(summary["usage"]["iterations"][0]["cache_read_input_tokens"], 4500);
  model_.Advance();
  Json& messages = model_.request["messages"];
  messages = {{{"role", "user"}, {"content", summary["content"]}}, messages[3], messages[4]};
  EXPECT_EQ(model_.Advance()["content"].back()["input"]["text"], "3");
  model_.ExpectRefusals({{SetAt("/system", "new"), "bound to a different conversation"}});
}

TEST_F(CompactionTest, TheBlockMustComeFirstUnchangedAndUnderItsBeta) {
  const Json block = Compact()["content"][0];
  model_.Begin("Go on");
  Json& content = model_.request["messages"][0]["content"];
  content.insert(content.begin(), block);
  model_.ExpectRefusals({{SetAt("/messages/0/content/0/content", "mine"), "Invalid `signature`"},
                         {SetAt("/messages/0/content/1", block), "must come first"}});
  model_.headers.erase("anthropic-beta");
  EXPECT_THAT(model_.Ask(), IsInvalid("needs the beta"));
}

TEST_F(CompactionTest, TheRequestHasRules) {
  model_.request["compaction"]["type"] = "summarize";
  model_.ExpectRefusals({{SetAt("/stop_sequences", Json::array({"x"})), "cannot be used with"},
                         {SetAt("/compaction/type", "other"), "'summarize'"},
                         {RemoveAt("/messages/2"), "without `tool_result`"}});
}

}  // namespace
}  // namespace steadyhand::stand_in
