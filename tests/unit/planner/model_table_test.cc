#include "services/planner/models/model_table.h"

#include "services/lib/config/proto_file.h"
#include "tests/support/checks.h"

namespace steadyhand::planner {
namespace {

absl::StatusOr<ModelTable> TableWith(const std::string& models) {
  wire::PlannerConfig config;
  testing::Must(config::ParseProto("models: " + models, "test", config));
  return ModelTable::Load(config.models());
}

TEST(ModelTableTest, AnEntryChangesOnlyTheFieldsThatItGives) {
  const ModelTable plain = testing::Must(TableWith("[]"));
  const ModelTable table =
      testing::Must(TableWith("[{id: claude-sonnet-5-6, max_images: 7, prices: [{input: 1}]}]"));
  const wire::ModelInfo model = testing::Must(table.Find("claude-sonnet-5-6"));
  EXPECT_EQ(model.max_images(), 7);
  EXPECT_EQ(model.prices_size(), 1);
  EXPECT_EQ(model.context_tokens(), plain.Find("claude-sonnet-5-6")->context_tokens());
}

TEST(ModelTableTest, AnIncompleteEntryIsRefusedByName) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(TableWith("[{id: new}]"),
              testing::IsError(kInvalid, "model \"new\": computer_tool is missing"));
  EXPECT_THAT(TableWith("[{id: new, like: none}]"), testing::IsError(kInvalid, "has no \"none\""));
  EXPECT_THAT(TableWith("[{id: claude-sonnet-5-6, prices: [{input: -1}]}]"),
              testing::IsError(kInvalid, "prices"));
}

TEST(ModelTableTest, ALongPromptIsPricedByItsTierAndCostsRoundUp) {
  const ModelTable table = testing::Must(TableWith(R"(
  - id: tiered
    like: claude-sonnet-5-6
    prices: [{input: 0.1, cache_read: 0.01}, {above_prompt_tokens: 1000, input: 2, cache_read: 1}])"));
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

}  // namespace
}  // namespace steadyhand::planner
