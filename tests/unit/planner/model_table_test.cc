#include "services/planner/models/model_table.h"

#include "services/planner/models/model_settings.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

TEST(ModelTableTest, AnEntryChangesOnlyTheFieldsThatItGives) {
  const ModelTable plain = testing::Must(TableWith("[]"));
  const ModelTable table = testing::Must(
      TableWith("[{id: claude-sonnet-5-6, max_images: 7, prices: [{input: 1, output: 2}]}]"));
  const wire::ModelInfo model = testing::Must(table.Find("claude-sonnet-5-6"));
  EXPECT_EQ(model.max_images(), 7);
  EXPECT_EQ(model.prices_size(), 1);
  EXPECT_EQ(model.prices(0).cache_read(), 1) << "a price that is left out is not free";
  EXPECT_EQ(model.context_tokens(), plain.Find("claude-sonnet-5-6")->context_tokens());
}

TEST(ModelTableTest, AnIncompleteEntryIsRefusedByName) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(TableWith("[{id: new}]"),
              testing::IsError(kInvalid, "model \"new\": computer_tool is missing"));
  EXPECT_THAT(TableWith("[{id: new, like: none}]"), testing::IsError(kInvalid, "has no \"none\""));
  EXPECT_THAT(TableWith("[{id: claude-sonnet-5-6, prices: [{input: 1}]}]"),
              testing::IsError(kInvalid, "both input and output"));
  EXPECT_THAT(TableWith("[{id: claude-sonnet-5-6, prices: [{input: -1, output: 1}]}]"),
              testing::IsError(kInvalid, "prices"));
}

TEST(ModelTableTest, ALongPromptIsPricedByItsTierAndCostsRoundUp) {
  const ModelTable table = testing::Must(TableWith(R"(
  - id: tiered
    like: claude-sonnet-5-6
    prices:
      - {input: 0.1, output: 1, cache_read: 0.01}
      - {above_prompt_tokens: 1000, input: 2, output: 1, cache_read: 1})"));
  const auto cost = [&](int64_t input, int64_t cached) {
    v1::Usage usage;
    usage.set_input_tokens(input);
    usage.set_cache_read_tokens(cached);
    return CostMicros(*table.Find("tiered"), usage);
  };
  EXPECT_EQ(cost(1, 0), 1);
  EXPECT_EQ(cost(1000, 0), 100);
  EXPECT_EQ(cost(1000, 1), 2001);
}

TEST(ModelTableTest, AModelAtACloudHasThatCloudsNameLimitsToolAndPrice) {
  const ModelTable table =
      testing::Must(TableWith("[{id: claude-opus-5-6, fallback: gpt-6-astra}]"));
  const auto find = [&](const std::string& id) { return testing::Must(table.Find(id)); };
  EXPECT_EQ(find("bedrock/claude-opus-5-6").provider_id(), "anthropic.claude-opus-5-6");
  EXPECT_EQ(find("bedrock/claude-opus-5-6").max_request_bytes(), 11'000'000);
  EXPECT_DOUBLE_EQ(find("bedrock/claude-opus-5-6").prices(0).input(), 4.4);
  EXPECT_EQ(find("bedrock/claude-opus-5-6").fallback(), "");
  EXPECT_TRUE(find("bedrock/claude-opus-5-6").compacts());
  EXPECT_FALSE(find("bedrock-invoke/claude-opus-5-6").compacts());
  EXPECT_EQ(find("bedrock/claude-opus-5-5").computer_tool(), "computer_20251124");
  EXPECT_EQ(find("vertex/claude-opus-5-5").computer_tool(), "computer_toolset_20260801");
  EXPECT_EQ(find("vertex/claude-haiku-4-5-20251001").provider_id(), "claude-haiku-4-5@20251001");
  EXPECT_EQ(find("bedrock/claude-haiku-4-5").computer_tool(), "computer_20250124");
  EXPECT_THAT(table.Find("openai/claude-opus-5-6"),
              testing::IsError(absl::StatusCode::kInvalidArgument, "wrong API"));
}

TEST(ModelTableTest, AnOlderModelHasItsDateAndVersionWhereACloudNeedsThem) {
  const ModelTable table = testing::Must(TableWith("[]"));
  for (const auto& [id, theirs] : std::map<std::string, std::string>{
           {"claude-haiku-4-5", "claude-haiku-4-5"},
           {"vertex/claude-haiku-4-5", "claude-haiku-4-5@20251001"},
           {"bedrock-invoke/claude-haiku-4-5", "global.anthropic.claude-haiku-4-5-20251001-v1:0"},
           {"bedrock-invoke/claude-opus-4-6", "global.anthropic.claude-opus-4-6-v1"},
           {"bedrock-invoke/claude-sonnet-4-6", "global.anthropic.claude-sonnet-4-6"}}) {
    EXPECT_EQ(table.Find(id)->provider_id(), theirs);
  }
}

TEST(ModelTableTest, ARegionalInferenceProfileCostsATenthMoreOnce) {
  const ModelTable table = testing::Must(TableWith(R"(
  - {id: eu, like: bedrock-invoke/claude-sonnet-5-6, provider_id: eu.anthropic.claude-sonnet-5-6}
  - {id: us, like: eu, provider_id: us.anthropic.claude-sonnet-5-6}
  - {id: own, like: bedrock-invoke/claude-sonnet-5-6, provider_id: eu.anthropic.claude-sonnet-5-6,
     prices: [{input: 1, output: 5}]})"));
  for (const auto& [id, price] : std::map<std::string, double>{
           {"bedrock-invoke/claude-sonnet-5-6", 2}, {"eu", 2.2}, {"us", 2.2}, {"own", 1}}) {
    EXPECT_DOUBLE_EQ(table.Find(id)->prices(0).input(), price) << id;
  }
}

TEST(ModelTableTest, APictureForACloudFitsFiveMegabytesUncompressed) {
  const ModelTable table = testing::Must(TableWith("[]"));
  v1::Size screen;
  screen.set_width(1920);
  screen.set_height(1080);
  for (const char* id : {"bedrock/claude-opus-5-6", "vertex/claude-opus-5-6"}) {
    const v1::Size size = ImageSizeFor(*table.Find(id), screen, screen);
    EXPECT_LT(size.width() * size.height() * 3 * 4 / 3, 5 << 20) << id;
  }
  EXPECT_EQ(ImageSizeFor(*table.Find("claude-opus-5-6"), screen, screen).width(), 1920);
}

TEST(ModelTableTest, AFallbackGetsTheNearestSettingsThatItAccepts) {
  const ModelTable table = testing::Must(TableWith("[]"));
  v1::ModelSettings settings;
  settings.set_effort(v1::EFFORT_MAX);
  settings.set_thinking(v1::THINKING_BETWEEN_TOOLS);
  settings.set_max_output_tokens(100'000);
  settings = FitTo(*table.Find("gemini-3.8-flash"), settings);
  EXPECT_EQ(settings.effort(), v1::EFFORT_HIGH);
  EXPECT_EQ(settings.thinking(), v1::THINKING_ADAPTIVE);
  EXPECT_EQ(settings.max_output_tokens(), 64'000);
}

TEST(ProviderTableTest, VariablesGiveKeysOnlyToBuiltInProvidersAndNeverChooseAMetadataService) {
  const wire::PlannerConfig config = testing::Must(
      ConfigWith("providers: [{name: other, api: openai}, {name: cloud, api: bedrock}]",
                 {{"OPENAI_API_KEY", "k"}, {"AWS_ACCESS_KEY_ID", "a"}}));
  for (const wire::ProviderConfig& provider : config.providers()) {
    EXPECT_EQ(provider.api_key(), provider.name() == "openai" ? "k" : "");
    EXPECT_EQ(provider.credentials() == wire::CREDENTIALS_AWS_STATIC,
              provider.name().starts_with("bedrock"));
    EXPECT_NE(provider.credentials(), wire::CREDENTIALS_GOOGLE_METADATA);
  }
}

TEST(ProviderTableTest, AMistakeIsRefusedByName) {
  for (const auto& [entry, words] : std::map<std::string, std::string>{
           {"{name: own}", "api is missing"},
           {"{name: a/b, api: openai}", "the name"},
           {"{name: openai}, {name: openai}", "twice"},
           {"{name: openai, api: gemini}", "keeps its api"},
           {"{name: openai, base_url: 'https://me:secret@host'}", "password"},
           {"{name: openai, base_url: localhost}", "http://"},
           {"{name: bedrock, region: 'a.example/'}", "region"},
           {"{name: vertex, credentials: aws_static}", "another cloud"},
           {"{name: bedrock, credentials: aws_static, api_key: k}", "either"}}) {
    EXPECT_THAT(ConfigWith("providers: [" + entry + "]"),
                testing::IsError(absl::StatusCode::kInvalidArgument, words));
  }
}

}  // namespace
}  // namespace steadyhand::planner
