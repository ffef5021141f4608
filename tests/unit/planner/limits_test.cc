// What sessions on one key share: its limits and its credentials.

#include "services/lib/base/wait.h"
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
