// What sessions on one key share: its limits and its credentials.

#include "services/lib/base/wait.h"
#include "services/planner/dialects/provider_error.h"
#include "services/planner/providers/credentials.h"
#include "services/planner/providers/failures.h"
#include "services/planner/providers/throttle.h"
#include "tests/support/checks.h"

namespace steadyhand::planner {
namespace {

class ThrottleTest : public ::testing::Test {
 protected:
  // Null unless it is admitted at once.
  std::unique_ptr<Throttle::Ticket> Try(const std::string& model = "a", double tokens = 1) {
    auto ticket = throttle_.Admit(model, {1, tokens, 1, tokens}, SteadyNow(), {});
    return ticket.ok() ? *std::move(ticket) : nullptr;
  }

  Throttle throttle_{4};
};

TEST_F(ThrottleTest, NoMoreCallsRunThanTheCapAndFewerAfterARateLimit) {
  std::vector<std::unique_ptr<Throttle::Ticket>> calls;
  const auto fill = [&] {
    while (auto ticket = Try()) calls.push_back(std::move(ticket));
    return calls.size();
  };
  EXPECT_EQ(fill(), 4);
  calls.front()->NoteRateLimit(absl::ZeroDuration());
  calls.clear();
  EXPECT_EQ(fill(), 2);
  calls.clear();
  EXPECT_EQ(fill(), 4);
}

TEST_F(ThrottleTest, ARateLimitPausesEveryModelOnTheKeyUntilAStopRequest) {
  Try()->NoteRateLimit(absl::Minutes(1));
  EXPECT_EQ(Try("b"), nullptr);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_TRUE(absl::IsCancelled(
      throttle_.Admit("b", {}, absl::InfiniteFuture(), stop.get_token()).status()));
}

TEST_F(ThrottleTest, AnAllowanceHoldsBackOnlyWhatWouldPassIt) {
  const absl::Time now = absl::FromUnixSeconds(0);
  for (const http::ResponseHead& head : std::vector<http::ResponseHead>{
           {.headers = {{"x-ratelimit-limit-tokens", "10000"},
                        {"x-ratelimit-remaining-tokens", "1000"},
                        {"x-ratelimit-reset-tokens", "9m0s"}}},
           {.headers = {{"anthropic-ratelimit-input-tokens-limit", "10000"},
                        {"anthropic-ratelimit-input-tokens-remaining", "1000"},
                        {"anthropic-ratelimit-input-tokens-reset", "1970-01-01T00:09:00Z"}}}}) {
    const std::string model = head.headers.begin()->first;
    Try(model)->NoteAllowances(ReadAllowances(head, now));
    EXPECT_EQ(Try(model, 2000), nullptr);
    EXPECT_NE(Try("another", 2000), nullptr);
    EXPECT_NE(Try(model, 900), nullptr);
    EXPECT_EQ(Try(model, 900), nullptr);
  }
}

TEST(DemandTest, CachedTokensCountAsEachProviderCountsThem) {
  Conversation conversation{.turns = {{1, v1::BlobRef()}}, .counted_tokens = 50'000};
  const wire::ModelInfo model;
  for (const auto& [dialect, tokens] : {std::pair{"anthropic", 0}, {"openai", 50'000}}) {
    conversation.start.set_dialect(dialect);
    EXPECT_EQ(DemandOf({.model = model, .conversation = conversation})[1], tokens);
  }
}

TEST(RefusalTest, EachProvidersErrorIsReadForWhatCanBeDone) {
  const auto fault = [](int status, const char* body) {
    return ReadRefusal({.status = status}, body).event.fault();
  };
  EXPECT_EQ(fault(429, R"({"error":{"code":"insufficient_quota"}})"), v1::MODEL_FAULT_REJECTED);
  EXPECT_EQ(fault(429, R"([{"error":{"details":[{"violations":[{"quotaId":"XPerDay"}]}]}}])"),
            v1::MODEL_FAULT_REJECTED);
  EXPECT_EQ(fault(400, R"({"error":{"type":"exceed_context_size_error"}})"),
            v1::MODEL_FAULT_TOO_LARGE);
  EXPECT_EQ(fault(400, R"({"message":"Input is too long for requested model."})"),
            v1::MODEL_FAULT_TOO_LARGE);
  EXPECT_EQ(fault(503, "<html>"), v1::MODEL_FAULT_TRANSIENT);
  EXPECT_EQ(ReadRefusal({.status = 429}, R"({"error":{"details":[{"retryDelay":"17s"}]}})")
                .requested_delay,
            absl::Seconds(17));
}

TEST(RefusalTest, ARequestThatIsTooLargeIsKnownInEachServersWords) {
  for (const auto& [status, words] : std::vector<std::pair<int, std::string>>{
           {400, "input length and `max_tokens` exceed context limit: 197000 + 21333 > 200000"},
           {400, "too many total text bytes: 17929476 >> 16000000"},
           {429,
            "Request too large for gpt on tokens per min (TPM): Limit 30000, Requested 36278. "
            "The input or output tokens must be reduced in order to run successfully."},
           {400,
            "The decoder prompt (length 16476) is longer than the maximum model length of 16384."},
           {400, "You passed 1193 input tokens. However, the model's context length is only 1024"},
           {400,
            "the prompt is longer than the context length currently available to the model"}}) {
    const Failure failure =
        ReadRefusal({.status = status}, R"({"error":{"message":")" + words + "\"}}");
    EXPECT_EQ(failure.event.fault(), v1::MODEL_FAULT_TOO_LARGE) << words;
    EXPECT_FALSE(failure.is_rate_limit);
  }
}

TEST(RefusalTest, OfBedrocksTwo424sOnlyTheBrokenStreamIsTriedAgain) {
  const auto fault = [](const std::string& name) {
    return ReadRefusal({424, {{"x-amzn-errortype", name + ":http://x"}}}, R"({"message":"Oops"})")
        .event.fault();
  };
  EXPECT_EQ(fault("ModelStreamErrorException"), v1::MODEL_FAULT_TRANSIENT);
  EXPECT_EQ(fault("ModelErrorException"), v1::MODEL_FAULT_REJECTED);
}

TEST(StreamErrorTest, OnlyWhatCanPassIsTriedAgain) {
  const auto failure = [](const std::string& error) {
    return FailureOf(ReadError(Json::parse(error)), "");
  };
  for (const char* error :
       {R"({"code":"bio_policy"})", R"({"code":"image_parse_error"})",
        R"({"code":"data_residency_mismatch"})", R"({"code":"credit_balance_exhausted"})",
        R"({"type":"BadRequestError","code":400})",
        R"({"status":"RESOURCE_EXHAUSTED","details":[{"violations":[{"quotaId":"XPerDay"}]}]})"}) {
    EXPECT_EQ(failure(error).event.fault(), v1::MODEL_FAULT_REJECTED) << error;
  }
  for (const char* error : {R"({"code":"server_error"})", R"({"type":"overloaded_error"})",
                            R"({"type":"InternalServerError","code":500})"}) {
    EXPECT_EQ(failure(error).event.fault(), v1::MODEL_FAULT_TRANSIENT) << error;
  }
  const Failure limited =
      failure(R"({"code":"rate_limit_exceeded","message":"Please try again in 11.054s. Visit"})");
  EXPECT_TRUE(limited.is_rate_limit);
  EXPECT_EQ(limited.requested_delay, absl::Milliseconds(11'054));
}

TEST(StreamErrorTest, GooglesComesBareAfterTheLastEvent) {
  const std::string event = "data: {\"message\":\"Hi\"}\r\n\r\n";
  EXPECT_TRUE(ErrorAfterEvents(event).ok());
  EXPECT_THAT(ErrorAfterEvents(
                  event + "{\n  \"error\": {\n    \"code\": 429, \"message\": \"Slow\"\n  }\n}\n"),
              testing::IsError(absl::StatusCode::kResourceExhausted, "Slow"));
}

TEST(GrantCacheTest, AGrantIsKeptUntilItExpiresOrIsRefused) {
  GrantCache cache;
  const auto get = [&](const std::string& token, absl::Duration lifetime) {
    return cache.Get([&] { return Grant{.token = token, .lifetime = lifetime}; }, {})->token;
  };
  EXPECT_EQ(get("expired", absl::ZeroDuration()), "expired");
  EXPECT_EQ(get("first", absl::Hours(1)), "first");
  EXPECT_EQ(get("second", absl::Hours(1)), "first");
  cache.Forget();
  EXPECT_EQ(get("third", absl::Hours(1)), "third");
}

}  // namespace
}  // namespace steadyhand::planner
