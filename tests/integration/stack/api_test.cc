// The Planner API: creating, watching, cancelling and queueing, on any replica.

#include <future>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Code = absl::StatusCode;

// A session whose task is "Hold" keeps its desktop until it is cancelled.
constexpr const char* kHoldOrFinish = R"(
conversations:
  - {match: Hold, turns: [{calls: [{name: wait, input: {duration: 300}}]}]}
  - {match: Fail, turns: [{text: No., stop_reason: refusal}]}
  - turns: [{text: Done.}])";

void AwaitSteps(Deployment& product, const std::string& name, int steps) {
  ASSERT_TRUE(Eventually([&] { return product.Get(name).steps() >= steps; }));
}

TEST(ApiTest, ABadRequestIsRefusedWithItsCause) {
  Deployment product({});
  const std::vector<std::pair<std::string, std::string>> specs = {
      {"model: {id: gpt-nine}", "Known models: claude-"},
      {"model: {thinking: disabled}", "does not accept THINKING_DISABLED"},
      {"model: {id: claude-haiku-4-5, effort: low}", "does not accept EFFORT_LOW"},
      {"model: {id: claude-opus-4-6, effort: xhigh}", "does not accept EFFORT_XHIGH"},
      {"model: {id: claude-opus-5, effort: max, thinking: disabled}", "needs adaptive thinking"},
      {"model: {max_output_tokens: 128001}", "model.max_output_tokens"},
      {R"(model: {betas: ["a\r\nx-api-key: b"]})", "model.betas"},
      {"desktop: {pool: moon}", "The pools are: default"},
      {"desktop: {applications: [{}]}", "no command"},
      {"tools: {disabled_computer_actions: [fly]}", "\"fly\" is none of"},
      {"limits: {max_steps: -1}", "limits.max_steps"},
      {"limits: {max_duration: 3h}", "limits.max_duration must be from 0 to 2h"},
      {"labels: {'a b': c}", "the label \"a b\""},
      {"queue: {concurrency_limit: 2}", "needs a queue.concurrency_key"},
      {"goals: [{}, {}]", "goals[1]: the task is empty"},
      {"goals: [{checks: [{}]}]", "needs a command, a file, a page or a question"},
      {"goals: [{checks: [{file: {path: a, content: {pattern: '('}}}]}]", "content.pattern"},
      {"goals: [{commits: true}]", "needs a check or verification"},
      {"instructions: 'Type {{secret:pin}}'", "instructions: \"{{secret:pin}}\" names a secret"},
      {"business_key: INV-1", "needs a goal that is marked"},
      {"result_schema: '[]'", "result_schema"},
      {"tools: {caller_tools: [{name: bash}]}", "the name of another tool"},
      {"policy: {blocked_keys: [nosuchkey]}", "nosuchkey"},
  };
  for (const auto& [yaml, cause] : specs) {
    EXPECT_THAT(product.TryCreate(Deployment::Spec("Go", yaml)),
                IsError(Code::kInvalidArgument, cause));
  }
  EXPECT_THAT(product.TryCreate(Deployment::Spec(" \n")),
              IsError(Code::kInvalidArgument, "the task is empty"));
  EXPECT_THAT(product.TryCreate(Deployment::Spec(std::string(2 << 20, 'x'))),
              IsError(Code::kInvalidArgument, "the limit is 1048576"));
  EXPECT_THAT(product.TryCreate(Deployment::Spec(std::string(5 << 20, 'x'))),
              IsError(Code::kResourceExhausted, "larger than max"));
  EXPECT_THAT(product.Call<v1::Session>(Parse<v1::GetSessionRequest>("name: nonsense")),
              IsError(Code::kInvalidArgument, "sessions/ID"));
  EXPECT_EQ(ReasonOf(product.Watch("sessions/none", 0, 0, [](const auto&) {})),
            "SESSION_NOT_FOUND");

  EXPECT_THAT(product.model().Requests(), IsEmpty());
  EXPECT_THAT(product.Run(Deployment::Spec("Go")), Succeeded());
}

TEST(ApiTest, OneRequestIdMakesOneSessionOnAnyReplica) {
  Deployment product({.planners = 2});
  const v1::SessionSpec spec = Deployment::Spec("Once", "labels: {a: '1', b: '2', c: '3'}");
  const auto create = [&](int planner) { return Must(product.TryCreate(spec, "job-1", planner)); };
  auto racing = std::async(std::launch::async, create, 1);
  const std::string name = create(0).name();

  EXPECT_EQ(racing.get().name(), name);
  EXPECT_THAT(product.Wait(name), Succeeded());
  EXPECT_EQ(create(1).state(), v1::SESSION_STATE_QUEUED) << "a repeat gets the first answer";
  EXPECT_THAT(product.model().Requests(), SizeIs(1));
  EXPECT_EQ(ReasonOf(product.TryCreate(Deployment::Spec("Twice"), "job-1").status()),
            "REQUEST_ID_REUSED");
  const auto look_up = [&](const std::string& id) {
    return product.Call<v1::RequestAnswer>(Parse<v1::LookUpRequestRequest>("request_id: " + id), 1);
  };
  EXPECT_EQ(Must(look_up("job-1")).create_session().name(), name);
  EXPECT_EQ(ReasonOf(look_up("job-2").status()), "REQUEST_NOT_FOUND");

  product.Cancel(name);
  EXPECT_THAT(product.Get(name), Succeeded()) << "ending it again is harmless";
}

TEST(ApiTest, EveryReplicaShowsWordsBeforeTheReplyEndsAndAWatchResumes) {
  Deployment product({.script = R"(
conversations:
  - turns: [{thinking: Let me see., text: All done., faults: [{kind: stall, after_events: -1, duration: 3s}]}])",
                      .planners = 2});
  const std::string name = product.Create(Deployment::Spec("Talk"));
  const auto watch = [&](int planner) {
    std::string reasoning;
    std::string text;
    int64_t sequence = 0;
    Must(product.Watch(name, 0, planner, [&](const v1::WatchSessionResponse& item) {
      if (item.has_event()) {
        EXPECT_EQ(item.event().sequence(), ++sequence);
      } else {
        EXPECT_EQ(item.live_text().sequence(), sequence + 1);
        (item.live_text().reasoning() ? reasoning : text) += item.live_text().text();
      }
    }));
    return absl::StrCat(reasoning, "|", text, "|", sequence);
  };
  auto other = std::async(std::launch::async, watch, 1);
  const std::string seen = watch(0);

  const int64_t last = product.Get(name).last_sequence();
  EXPECT_EQ(seen, absl::StrCat("Let me see.|All done.|", last));
  EXPECT_EQ(other.get(), seen);
  std::vector<int64_t> rest;
  Must(product.Watch(name, last - 2, 1,
                     [&](const auto& item) { rest.push_back(item.event().sequence()); }));
  EXPECT_THAT(rest, ElementsAre(last - 1, last));
}

TEST(ApiTest, CancelInterruptsAModelCallAWaitAndLongTyping) {
  Deployment product({.script = absl::StrCat(R"(
conversations:
  - {match: Ponder, turns: [{text: Hm., delay: 1h}]}
  - {match: Hold, turns: [{calls: [{name: hold_key, input: {text: shift, duration: 300}}, screenshot]}]}
  - {match: Wait, turns: [{calls: [{name: wait, input: {duration: 300}}]}]}
  - turns: [{calls: [{name: type, input: {text: )",
                                             std::string(50'000, 'x'), "}}]}]"),
                      .planners = 2});
  const auto cancel = [&](const std::string& name, int planner) {
    product.Cancel(name, planner);
    const v1::Session session = product.Wait(name);
    EXPECT_EQ(session.state(), v1::SESSION_STATE_CANCELLED);
    EXPECT_EQ(session.result().message(), "enough");
    return product.History(name, v1::Event::kBatchFinished).back().batch_finished();
  };

  const std::string pondering = product.Create(Deployment::Spec("Ponder"));
  ASSERT_TRUE(Eventually([&] { return !product.model().Requests().empty(); }));
  cancel(pondering, 0);

  const std::string waiting = product.Create(Deployment::Spec("Wait"));
  AwaitSteps(product, waiting, 1);
  EXPECT_NE(cancel(waiting, 1).results(0).outcome(), v1::OUTCOME_DONE);

  const std::string holding = product.Create(product.WithLogger(Deployment::Spec("Hold")));
  ASSERT_TRUE(Eventually([&] { return !product.Inputs("key-down").empty(); }));
  EXPECT_EQ(cancel(holding, 0).results(1).outcome(), v1::OUTCOME_SKIPPED);
  EXPECT_THAT(product.Inputs("key-up"), ElementsAre("key-up Shift_L"));

  const std::string typing = product.Create(product.WithLogger(Deployment::Spec("Type"), 5));
  ASSERT_TRUE(Eventually([&] { return !product.Typed().empty(); }));
  const v1::ActionResult typed = cancel(typing, 1).results(0);
  EXPECT_EQ(typed.outcome(), v1::OUTCOME_FAILED);
  EXPECT_THAT(typed.message(), HasSubstr("of 50000"));
  EXPECT_LT(product.Typed().size(), 50'000);
}

TEST(QueueTest, StartsByPriorityThenAgeAndEndsWhatWaitsTooLongOrIsCancelled) {
  Deployment product(
      {.script = kHoldOrFinish, .config = "default_tenant: {max_queued: 4}", .planners = 2});
  const std::string holder = product.Create(Deployment::Spec("Hold"));
  AwaitSteps(product, holder, 1);
  EXPECT_THAT(product.Run(Deployment::Spec("Hasty", "queue: {max_wait: 50ms}")),
              FailedFor(v1::FAILURE_REASON_QUEUE_TIMEOUT, "50ms"));

  const std::string first = product.Create(Deployment::Spec("First"));
  const std::string unwanted = product.Create(Deployment::Spec("Unwanted"));
  const std::string second = product.Create(Deployment::Spec("Second"));
  const std::string urgent = product.Create(Deployment::Spec("Urgent", "queue: {priority: 1}"));
  const absl::Status full = product.TryCreate(Deployment::Spec("Too many")).status();
  EXPECT_EQ(full.code(), Code::kResourceExhausted);
  EXPECT_TRUE(RetryDelayOf(full).has_value());
  const v1::Pool pool = Must(product.Call<v1::ListPoolsResponse>(v1::ListPoolsRequest())).pools(0);
  EXPECT_EQ(pool.queued_sessions(), 4);
  EXPECT_EQ(pool.executors(0).state(), v1::EXECUTOR_STATE_LEASED);
  EXPECT_EQ(pool.executors(0).session(), holder);

  product.Cancel(unwanted, 1);
  EXPECT_EQ(product.Wait(unwanted).state(), v1::SESSION_STATE_CANCELLED);
  product.Cancel(holder);
  const auto start_of = [&](const std::string& name) {
    return FromProto(product.Wait(name).start_time());
  };
  EXPECT_LT(start_of(urgent), start_of(first));
  EXPECT_LT(start_of(first), start_of(second));
  EXPECT_THAT(product.RequestsAbout("Unwanted"), IsEmpty());
}

TEST(QueueTest, AConcurrencyKeyHoldsBackOnlyItsOwnSessions) {
  Deployment product({.script = kHoldOrFinish, .executors = 2});
  const std::string holder =
      product.Create(Deployment::Spec("Hold", "queue: {concurrency_key: erp}"));
  const std::string held =
      product.Create(Deployment::Spec("Next", "queue: {concurrency_key: erp}"));

  EXPECT_THAT(product.Run(Deployment::Spec("Other")), Succeeded());
  EXPECT_EQ(Must(product.Call<v1::Session>(
                     Parse<v1::WaitSessionRequest>("{timeout: 300ms, name: " + held + "}")))
                .state(),
            v1::SESSION_STATE_QUEUED);
  product.Cancel(holder);
  EXPECT_THAT(product.Wait(held), Succeeded());
}

TEST(QueueTest, ABrakePausesAfterFailuresInARowAndSparesTheRest) {
  Deployment product({.script = kHoldOrFinish});
  const std::string erp = "labels: {app: erp}";
  Must(product.Call<v1::Brake>(
      Parse<v1::PauseQueueRequest>("{after_failures: 2, selector: {" + erp + "}}")));
  product.Create(Deployment::Spec("Fail", erp));
  product.Create(Deployment::Spec("Fail", erp));
  const std::string saved = product.Create(Deployment::Spec("Saved", erp));
  const std::string dropped =
      product.Create(Deployment::Spec("Dropped", "labels: {app: erp, batch: old}"));

  EXPECT_THAT(product.Run(Deployment::Spec("Elsewhere")), Succeeded());
  EXPECT_EQ(product.Get(saved).state(), v1::SESSION_STATE_QUEUED);
  EXPECT_TRUE(
      Must(product.Call<v1::ListBrakesResponse>(v1::ListBrakesRequest())).brakes(0).paused());
  EXPECT_EQ(Must(product.Call<v1::CancelSessionsResponse>(
                     Parse<v1::CancelSessionsRequest>("selector: {labels: {batch: old}}")))
                .session_count(),
            1);
  EXPECT_EQ(product.Wait(dropped).state(), v1::SESSION_STATE_CANCELLED);
  Must(product.Call<v1::Brake>(Parse<v1::ResumeQueueRequest>("selector: {" + erp + "}")));
  EXPECT_THAT(product.Wait(saved), Succeeded());
}

}  // namespace
}  // namespace steadyhand::testing
