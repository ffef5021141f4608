#include "services/stand_in_model/provider/rate_limiter.h"
#include "tests/unit/stand_in_model/dialogue.h"

namespace steadyhand::stand_in {
namespace {

using ::testing::HasSubstr;

class EveryRouteTest : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(All, EveryRouteTest,
                         ::testing::Values("anthropic", "bedrock", "bedrock-invoke", "vertex",
                                           "openai", "gemini", "chat"));

TEST_P(EveryRouteTest, KeepsItsPlaceAndItsFaultCountsAcrossSummaries) {
  Dialogue model(GetParam(), R"(
    summary_faults: [{status: 500}]
    conversations:
    - {match: other, turns: []}
    - match: invoice
      capture: 'invoice (\d+)'
      turns:
      - {calls: [screenshot]}
      - {calls: [screenshot], expect: first}
      - {text: "{1} at {turn}", expect: second, faults: [{status: 500}]})");
  for (const std::string result : {"first", "second"}) {
    model.Advance(result);
    if (result == "second") {
      EXPECT_EQ(model.Ask().status, 500);
    }
    EXPECT_EQ(model.AskForSummary().status, 500);
    model.Begin("Some other words. " + model.TextOf(model.AskForSummary()) + " Go on.");
  }
  EXPECT_EQ(model.TextOf(model.Ask()), "42 at 3");
}

TEST_P(EveryRouteTest, ASummaryDoesNotExcuseAnUnmetExpectation) {
  Dialogue model(GetParam(), "conversations: [{turns: [{calls: [screenshot]}, {expect: fine}]}]");
  model.Advance("broken");
  EXPECT_THAT(model.Ask(), IsInvalid("to contain \"fine\""));
  model.Begin(model.TextOf(model.AskForSummary()));
  EXPECT_THAT(model.Ask(), IsInvalid("to contain \"fine\""));
}

TEST_P(EveryRouteTest, ChoosesAConversationByModel) {
  Dialogue model(GetParam(), R"(conversations: [{match_model: sonnet, turns: [{text: claude}]},
                                                {turns: [{text: another}]}])");
  EXPECT_EQ(model.TextOf(model.Ask()),
            IsAnyOf(GetParam(), {"openai", "gemini", "chat"}) ? "another" : "claude");
}

TEST_P(EveryRouteTest, RefusesAWrongKeyAndWhatIsOverALimit) {
  for (const char* limit : {"body_bytes", "images", "context_tokens"}) {
    const std::string script = absl::StrCat(kEndlessScript, "\nlimits: {", limit, ": 0}");
    EXPECT_THAT(Dialogue(GetParam(), script).Ask().status, ::testing::AnyOf(400, 413)) << limit;
  }
  Dialogue model(GetParam(), kEndlessScript);
  model.headers["authorization"] = model.headers["x-goog-api-key"] = "Bearer wrong";
  EXPECT_EQ(model.Ask().status, GetParam() == "gemini"           ? 400
                                : GetParam() == "bedrock-invoke" ? 403
                                                                 : 401);
}

TEST_P(EveryRouteTest, FailsInTheProvidersOwnForm) {
  Dialogue model(GetParam(),
                 R"(conversations: [{turns: [{calls: [{name: bash, input: {command: ls}}],
      faults: [{status: 529}, spend_limit, truncated_call, {reply: {stop_reason: refusal}},
               {kind: error_event, message: Gave up}, unknown_parts]}]}])");
  const std::map<std::string, std::vector<std::string>> forms = {
      {"anthropic", {"overloaded_error", "enforced_spend", "max_tokens", "refusal"}},
      {"bedrock-invoke", {"overloaded", "spend limit", "max_tokens", "refusal"}},
      {"vertex", {"overloaded_error", "PerDay", "max_tokens", "refusal"}},
      {"openai", {"server_error", "insufficient_quota", "max_output_tokens", "refusal"}},
      {"gemini", {"UNAVAILABLE", "PerDay", "MAX_TOKENS", "SAFETY"}},
      {"chat", {"unavailable_error", "insufficient_quota", "length", "content_filter"}}};
  for (const std::string& words : forms.at(GetParam() == "bedrock" ? "anthropic" : GetParam())) {
    EXPECT_THAT(model.Ask().body.dump(), HasSubstr(words));
  }
  EXPECT_THAT(model.AskForStream(), HasSubstr("Gave up"));
  EXPECT_THAT(model.Advance().dump(), HasSubstr("future_field"));
  // What was unknown can be sent back.
  EXPECT_THAT(model.Ask(), IsInvalid("no such turn"));
}

TEST_P(EveryRouteTest, AnswersAnEmptyBucketWithATimeToWait) {
  Dialogue model(GetParam(),
                 absl::StrCat(kEndlessScript, "\nrate_limit: {requests: 1, period: 1h}"));
  EXPECT_THAT(model.Ask(), IsAccepted());
  const Outcome refused = model.Ask();
  EXPECT_EQ(refused.status, 429);
  if (GetParam() == "gemini") {
    EXPECT_THAT(refused.body.dump(), ::testing::ContainsRegex(R"("retryDelay":"3[56])"));
  } else {
    EXPECT_NEAR(std::stoi(refused.headers.at("retry-after")), 3600, 60);
  }
}

TEST(RateLimitTest, OpenAiCountsCachedTokensAndAnthropicDoesNot) {
  const auto remaining_after_two = [](const char* api, const char* header) {
    Dialogue model(
        api, absl::StrCat(kEndlessScript, "\nrate_limit: {input_tokens: 100000, period: 1h}"));
    model.Begin(std::string(80'000, 'a'));
    if (model.request.contains("messages")) model.request["cache_control"]["type"] = "ephemeral";
    model.Ask();
    return std::stoi(model.Ask().headers.at(header));
  };
  EXPECT_NEAR(remaining_after_two("openai", "x-ratelimit-remaining-tokens"), 60'000, 2000);
  EXPECT_NEAR(remaining_after_two("anthropic", "anthropic-ratelimit-input-tokens-remaining"),
              75'000, 2000);
}

TEST(RateLimitTest, RefillsEvenlyAndLetsAFullBucketGoIntoDebt) {
  RateLimiter limiter({.input_tokens = 100, .period = absl::Seconds(10)});
  const absl::Time start;
  EXPECT_EQ(limiter.Take(150, start), absl::ZeroDuration());
  EXPECT_EQ(limiter.Take(10, start), absl::Seconds(6));
  EXPECT_EQ(limiter.Remaining(start + absl::Seconds(8)).input_tokens->remaining, 30);
}

}  // namespace
}  // namespace steadyhand::stand_in
