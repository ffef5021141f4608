// The conversation with the model: settings, stop reasons, faults and limits.

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/session/time.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

TEST(ModelTest, SettingsReachTheApiOnOneConnectionWithCachingAndEachStepIsPriced) {
  Deployment product({.script = R"(
models: {house-model: claude-sonnet-5-6}
conversations: [{turns: [{calls: [screenshot], repeat: 3}, {text: Done.}]}])",
                      .config = R"(
models:
  - {id: house-model, like: claude-sonnet-5-6, prices: [{input: 1, output: 10, cache_write: 100, cache_read: 1000}]})"});
  const v1::Session session = product.Run(Deployment::Spec("Look", R"(
instructions: Mind the gap.
limits: {max_cost_micros: 1000000000}
model: {id: house-model, effort: high, max_output_tokens: 100000, betas: [some-beta-2026-01-01]})"));

  ASSERT_THAT(session, Succeeded());
  const std::vector<ModelRequest> requests = product.model().Requests();
  const auto replies = product.History(session.name(), v1::Event::kModelReplied);
  ASSERT_THAT(requests, SizeIs(4));
  EXPECT_THAT(
      requests[0].body,
      AllOf(HasSubstr(R"("max_tokens":100000,"stream":true)"), HasSubstr(R"("effort":"high")"),
            HasSubstr(R"(got."},{"type":"text","text":"Mind the gap.")")));
  EXPECT_EQ(requests[0].headers.at("anthropic-beta"), "some-beta-2026-01-01");
  int64_t total = 0;
  for (size_t i = 0; i < requests.size(); ++i) {
    const ModelRequest& request = requests[i];
    EXPECT_EQ(request.client_port, requests[0].client_port);
    if (i > 0) {
      EXPECT_EQ(request.cache_read_tokens,
                requests[i - 1].cache_read_tokens + requests[i - 1].cache_write_tokens);
      EXPECT_GT(request.cache_read_tokens, 0);
    }
    const int64_t price = request.input_tokens + 10 * request.output_tokens +
                          100 * request.cache_write_tokens + 1000 * request.cache_read_tokens;
    EXPECT_EQ(replies.at(i).model_replied().usage().cost_micros(), price);
    total += price;
  }
  EXPECT_EQ(session.usage().cost_micros(), total);
  EXPECT_EQ(session.steps(), 4);

  EXPECT_THAT(product.Run(Deployment::Spec("Plainly", R"(
model: {id: claude-haiku-4-5, thinking: enabled, disable_streaming: true, disable_caching: true})")),
              Succeeded());
  EXPECT_THAT(
      product.RequestsAbout("Plainly").back().body,
      AllOf(HasSubstr(R"("stream":false,"thinking":{"type":"enabled","budget_tokens":4096})"),
            Not(HasSubstr("cache_control"))));
}

TEST(ModelTest, AModelWithAnEndpointOfItsOwnNeedsAndGetsNoOtherKey) {
  const StandIn other(
      "models: {rehearsal: claude-sonnet-5-6}\nconversations: [{turns: [{text: Hi.}]}]");
  Deployment product(
      {.config = absl::StrCat("models: [{id: rehearsal, like: claude-sonnet-5-6, provider: own}]\n"
                              "providers: [{name: own, api: anthropic, base_url: '",
                              other.url(), "', api_key: ", other.api_key(), "}]"),
       .has_model_key = false});
  EXPECT_THAT(product.TryCreate(Deployment::Spec("Go")),
              IsError(absl::StatusCode::kFailedPrecondition, "ANTHROPIC_API_KEY"));
  EXPECT_THAT(product.Run(Deployment::Spec("Go", "model: {id: rehearsal}")), Succeeded());
  EXPECT_THAT(product.model().Requests(), IsEmpty());
}

TEST(ModelTest, PassingFaultsAreRetriedAndNothingFromABrokenReplyIsRun) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls: [{name: type, input: {text: a}}]
        faults:
          - {status: 429, headers: {retry-after-ms: 300}}
          - {status: 529}
          - {status: 502, body: "<html>"}
          - {status: 400, headers: {x-should-retry: "true"}}
          - hang_up
          - {kind: stall, after_events: -1}
      - calls: [{name: type, input: {text: b}}]
        faults:
          - {kind: cut, after_events: -1}
          - {kind: early_end, after_events: -1}
          - {kind: error_event, after_events: -1}
          - malformed_sse
          - malformed_json
          - truncated_call
          - unknown_parts
      - calls: [{name: type, input: {text: c}}]
        faults: [stale_signature, {status: 413}]
      - text: Done.)"});
  const v1::Session session = product.Run(product.WithLogger(Deployment::Spec("Persist")));

  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(product.Typed(), "abc");
  const std::vector<ModelRequest> requests = product.model().Requests();
  EXPECT_GE(requests.at(1).time - requests.at(0).time, absl::Milliseconds(300));
  EXPECT_THAT(requests.back().body, HasSubstr(R"("max_tokens":32000)"));
  const auto failures = product.History(session.name(), v1::Event::kModelCallFailed);
  EXPECT_THAT(failures.at(1).model_call_failed().message(), HasSubstr("529, overloaded_error"));
  EXPECT_GT(failures.at(6).model_call_failed().usage().cost_micros(), 0)
      << "a cut stream is billed";
  EXPECT_THAT(product.History(session.name(), v1::Event::kConversationPruned), SizeIs(2));
}

TEST(ModelTest, EachLastingFaultAndStopReasonEndsTheSessionWithItsOwnReason) {
  struct Case {
    std::string turn;
    v1::FailureReason reason;
    std::string words;
    size_t requests;
  };
  const std::string typing = "calls: [{name: type, input: {text: x}}], ";
  const std::vector<Case> cases = {
      {"faults: [{status: 401}]", v1::FAILURE_REASON_MODEL_REJECTED, "authentication_error", 1},
      {"faults: [spend_limit]", v1::FAILURE_REASON_MODEL_REJECTED, "429", 1},
      {"faults: [{status: 500, headers: {x-should-retry: 'false'}}]",
       v1::FAILURE_REASON_MODEL_REJECTED, "500", 1},
      {"faults: [{status: 529, times: forever}]", v1::FAILURE_REASON_MODEL_UNAVAILABLE, "529", 10},
      {"faults: [{status: 413}]", v1::FAILURE_REASON_CONTEXT_EXHAUSTED, "413", 1},
      {typing + "stop_reason: refusal", v1::FAILURE_REASON_MODEL_REFUSED, "refusal", 1},
      {typing + "stop_reason: max_tokens", v1::FAILURE_REASON_NO_PROGRESS, "cut off", 5},
      {typing + "stop_reason: schema_enforcement_failed", v1::FAILURE_REASON_NO_PROGRESS,
       "in a row", 5},
      {typing + "stop_reason: server_timeout", v1::FAILURE_REASON_NO_PROGRESS, "in a row", 5},
      {typing + "stop_reason: model_context_window_exceeded", v1::FAILURE_REASON_CONTEXT_EXHAUSTED,
       "context window", 1},
      {typing + "stop_reason: brand_new", v1::FAILURE_REASON_NO_PROGRESS, "brand_new", 1},
      {"", v1::FAILURE_REASON_NO_PROGRESS, "empty", 5},
      {"calls: [left_click_drag], repeat: forever", v1::FAILURE_REASON_NO_PROGRESS, "invalid", 5},
  };
  std::string script = "conversations:\n";
  for (size_t i = 0; i < cases.size(); ++i) {
    absl::StrAppend(&script, "  - {match: 'case ", i, ".', turns: [{", cases[i].turn, "}]}\n");
  }
  Deployment product({.script = script, .executors = 2});

  for (size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].turn);
    const std::string task = absl::StrCat("case ", i, ".");
    const v1::Session session = product.Run(Deployment::Spec(task));
    EXPECT_THAT(session, FailedFor(cases[i].reason, cases[i].words));
    EXPECT_FALSE(session.result().input_sent());
    EXPECT_THAT(product.RequestsAbout(task), SizeIs(cases[i].requests));
  }
}

TEST(ModelTest, GoesOnAfterAnEmptyOrPausedTurnAndKeepsAwkwardText) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - {text: Searching., stop_reason: pause_turn, faults: [{reply: {}}]}
      - {text: "🙂 ", raw_text: 'a\u0000b\ud83d', calls: [screenshot]}
      - {text: Done., stop_reason: stop_sequence})"});
  const v1::Session session = product.Run(Deployment::Spec(std::string("nul\0task", 8)));

  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.spec().goals(0).task(), std::string("nul\0task", 8));
  const v1::ModelReplied awkward =
      product.History(session.name(), v1::Event::kModelReplied).at(2).model_replied();
  EXPECT_EQ(awkward.text(), std::string("🙂 a\0b\uFFFD", 11));
  const std::string raw = product.Blob(awkward.raw());
  EXPECT_THAT(raw, HasSubstr(R"(\ud83d)"));
  EXPECT_EQ(Sha256Hex(raw), awkward.raw().sha256());
}

TEST(ModelTest, StopsAtTheStepLimitTheSpendingCapAndTheDeadline) {
  Deployment product({.script = R"(
conversations:
  - {match: Wait, turns: [{calls: [{name: wait, input: {duration: 300}}]}]}
  - {match: Ponder, turns: [{text: Hm., delay: 1h}]}
  - turns: [{calls: [screenshot], repeat: forever}])"});

  const v1::Session counted = product.Run(Deployment::Spec("Count", "limits: {max_steps: 3}"));
  EXPECT_THAT(counted, FailedFor(v1::FAILURE_REASON_STEP_LIMIT, "3 steps"));
  EXPECT_THAT(product.RequestsAbout("Count"), SizeIs(3));
  EXPECT_EQ(counted.spec().limits().max_cost_micros(), 5'000'000);
  EXPECT_EQ(FromProto(counted.spec().limits().max_duration()), absl::Minutes(30));

  EXPECT_THAT(product.Run(Deployment::Spec("Spend", "limits: {max_cost_micros: 1}")),
              FailedFor(v1::FAILURE_REASON_COST_LIMIT, "has spent"));
  EXPECT_THAT(product.RequestsAbout("Spend"), SizeIs(1));

  for (const char* task : {"Wait", "Ponder"}) {
    EXPECT_THAT(product.Run(Deployment::Spec(task, "limits: {max_duration: 1s}")),
                FailedFor(v1::FAILURE_REASON_DEADLINE_EXCEEDED, "1s"));
  }
}

TEST(ModelTest, PrunesALongRunRarelyAndBeforeTheApiWouldRefuseIt) {
  // Without pruning, both limits would be passed well before the end.
  Deployment product({.script = R"(
limits: {images: 60, body_bytes: 2000000}
conversations:
  - turns:
      - {calls: [{name: type, input: {text: x}}], repeat: 150}
      - {expect: OK, text: Done.})",
                      .config = "models: [{id: claude-sonnet-5-6, max_images: 60, "
                                "max_request_bytes: 1800000, compacts: false}]",
                      .screen = "1280x900"});
  const v1::Session session = product.Run(product.WithLogger(Deployment::Spec("Keep typing", R"(
limits: {max_steps: 200, max_repeats: 200}
desktop: {max_image_size: {width: 1280, height: 900}})")));

  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(product.Typed(), std::string(150, 'x'));
  const std::vector<ModelRequest> requests = product.RequestsAbout("Keep typing");
  EXPECT_THAT(requests, AllOf(SizeIs(151), Each(Field(&ModelRequest::status, 200)),
                              Each(Field(&ModelRequest::images, ::testing::Gt(0)))));
  EXPECT_THAT(product.History(session.name(), v1::Event::kConversationPruned),
              SizeIs(AllOf(::testing::Ge(2), ::testing::Le(5))));
}

}  // namespace
}  // namespace steadyhand::testing
