#include <atomic>
#include <set>

#include <absl/strings/str_cat.h>

#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr char kLapsesAtOnce[] = "duration { seconds: 0 nanos: 1000 }";
constexpr char kNoneIdle[] = "idle_executors { key: 'main' value: 0 }";
constexpr char kOneIdle[] = "idle_executors { key: 'main' value: 1 }";

class QueueTest : public RecorderTest {
 protected:
  wire::RenewClaimsResponse Renew(const wire::Claim& claim) {
    auto request = Text<wire::RenewClaimsRequest>("duration { seconds: 600 }");
    *request.add_claims() = claim;
    return Must(recorder_.Call(&Journal::RenewClaims, request));
  }

  // What eight planners get when they ask two recorders at once, one session at a time.
  std::multiset<std::string> ClaimAtOnce(const std::string& changes) {
    Recorder* recorders[] = {&recorder_, &Second()};
    absl::Mutex mutex;
    std::multiset<std::string> names;
    InParallel(8, [&](int i) {
      const auto request = ClaimRequest("limit: 1 " + changes);
      for (int round = 0; round < 3; ++round) {
        const auto response = Must(recorders[i % 2]->Call(&Journal::ClaimSessions, request));
        const absl::MutexLock lock(&mutex);
        for (const auto& claimed : response.sessions())
          names.insert(claimed.claim().session().name());
      }
    });
    return names;
  }
};

TEST_F(QueueTest, ClaimsAdmittedThenUrgentThenByPriorityAndAge) {
  CreateAndClaim("admitted", "queue { priority: -9 }");
  Yield("admitted");
  Create("low", "queue { priority: -2147483648 }");
  Create("old");
  Create("young", "desktop { pool: 'spare' }");
  Create("younger");
  Create("high", "queue { priority: 2147483647 }");
  Create("overdue", "queue { max_wait { nanos: 1000 } }");
  Create("cancelled");
  Cancel("cancelled");
  const std::string spare = "idle_executors { key: 'spare' value: 1 }";
  EXPECT_THAT(Claim("reader_version: 0"), IsEmpty());
  EXPECT_THAT(Claim(spare + "limit: 4"), ElementsAre("admitted", "overdue", "cancelled", "high"));
  EXPECT_THAT(Claim(spare), ElementsAre("old", "young", "younger", "low"));
  EXPECT_THAT(Claim(spare), IsEmpty());
  for (const auto& [id, log] : logs_)
    EXPECT_EQ(log.admitted, id != "overdue" && id != "cancelled") << id;
}

TEST_F(QueueTest, ABlockedSessionHoldsBackNobody) {
  const std::string key = "queue { concurrency_key: 'erp' }";
  const std::string limits = "max_running { key: 'small' value: 1 }";
  Must(Submit("pause_queue { selector { labels { key: 'app' value: 'crm' } } }"));
  Create("key1", key);
  Create("key2", key);
  Create("small1", key, "small");
  Create("small2", "", "small");
  Create("braked", "labels { key: 'app' value: 'crm' } labels { key: 'x' value: 'y' }");
  Create("foreign", "labels { key: 'app' value: 'crm' }", "other");
  Create("elsewhere", "desktop { pool: 'spare' }");
  Create("roomy", "queue { concurrency_key: 'erp' concurrency_limit: 2 }");
  EXPECT_THAT(Claim(limits), ElementsAre("key1", "small1", "foreign", "roomy"));
  Append("key1", {kCancelled});
  Append("small1", {kCancelled});
  EXPECT_THAT(Claim(limits), ElementsAre("small2"));
  Append("roomy", {kCancelled});
  EXPECT_THAT(Claim(limits), ElementsAre("key2"));
}

TEST_F(QueueTest, CountsAsStartableJustWhatWouldBeAdmitted) {
  const std::string key = "queue { concurrency_key: 'erp' concurrency_limit: 3 }";
  const std::string limits = "max_running { key: 'small' value: 2 } default_max_running: 100";
  const auto count = [&] {
    auto counts =
        Must(recorder_.Call(&Journal::CountQueued, Text<wire::CountQueuedRequest>(limits)));
    return std::vector{(*counts.mutable_admitted())["main"], (*counts.mutable_startable())["main"],
                       (*counts.mutable_startable())["spare"]};
  };
  CreateAndClaim("running", key);
  Must(Submit("pause_queue { selector { labels { key: 'app' value: 'crm' } } }"));
  Create("braked", "labels { key: 'app' value: 'crm' }");
  Create("free");
  Create("elsewhere", "desktop { pool: 'spare' }");
  for (const char* id : {"key1", "key2", "key3"}) Create(id, key);
  for (const char* id : {"small1", "small2", "small3"}) Create(id, "", "small");
  EXPECT_THAT(count(), ElementsAre(1, 5, 1));
  EXPECT_THAT(Claim(limits), ElementsAre("free", "key1", "key2", "small1", "small2"));
  Create("overdue", "queue { max_wait { nanos: 1000 } }");
  Create("cancelled");
  Cancel("cancelled");
  EXPECT_THAT(count(), ElementsAre(6, 0, 1));
}

TEST_F(QueueTest, PromisesEachIdleExecutorToOneSession) {
  for (const char* id : {"a", "b", "c"}) Create(id);
  EXPECT_THAT(Claim(kOneIdle), ElementsAre("a"));
  EXPECT_THAT(Claim(kOneIdle), IsEmpty());
  Yield("a", /*requeue=*/true);
  EXPECT_THAT(Claim(kNoneIdle), IsEmpty());
  EXPECT_THAT(Claim(kOneIdle), ElementsAre("a"));

  Append("a", {kLeased});
  Yield("a", /*requeue=*/true);
  EXPECT_THAT(Claim(kNoneIdle), ElementsAre("a"));
  EXPECT_EQ(logs_["a"].lease_token, "token-a");
  const auto queued = [&](const std::string& text) {
    auto counts = Must(recorder_.Call(&Journal::CountQueued, Text<wire::CountQueuedRequest>(text)));
    return (*counts.mutable_queued())["main"];
  };
  EXPECT_EQ(queued(""), 2);
  EXPECT_EQ(queued("tenant: 'default'"), 2);
  EXPECT_EQ(queued("tenant: 'other'"), 0);

  Append("a", {"desktop_lost {}"});
  Yield("a");
  EXPECT_THAT(Claim(kOneIdle), ElementsAre("a"));
  EXPECT_TRUE(logs_["a"].admitted);
  EXPECT_EQ(logs_["a"].lease_token, "");
  Append("a", {kLeased});
  EXPECT_THAT(Claim(kOneIdle), ElementsAre("b"));
}

TEST_F(QueueTest, MaxWaitEndsWithTheFirstDesktopButACancelIsNeverForgotten) {
  CreateAndClaim("a", "queue { max_wait { seconds: 3600 } }");
  Value("UPDATE sessions SET due_time = now() RETURNING 1 AS value");
  Append("a", {kLeased, "desktop_lost {}"});
  Yield("a", /*requeue=*/true);
  EXPECT_THAT(Claim(kNoneIdle), IsEmpty());

  Cancel("a");
  EXPECT_THAT(Claim(kNoneIdle), ElementsAre("a"));
  wire::AppendRequest request = Next("a", {"cancel_requested {}"});
  request.add_consumed_messages(Inbox("a").messages(0).id());
  Must(Send(request));
  EXPECT_THAT(Inbox("a").messages(), IsEmpty());
  Yield("a");
  EXPECT_THAT(Claim(kNoneIdle), ElementsAre("a"));
}

TEST_F(QueueTest, OnlyTheStandingEpochRenewsOrAppends) {
  const auto stale = FailsWith(Code::kAborted, reasons::kStaleEpoch);
  Create("a");
  EXPECT_THAT(Send(Next("a", {})), stale);
  EXPECT_THAT(Claim(kLapsesAtOnce), ElementsAre("a"));
  const Log first = logs_["a"];
  const wire::AppendRequest old = Next("a", {kStep});
  Must(Send(old));
  EXPECT_THAT(Claim(kLapsesAtOnce), ElementsAre("a"));
  EXPECT_EQ(logs_["a"].claim.epoch(), 2);
  EXPECT_THAT(Send(old), stale);
  EXPECT_EQ(Renew(first.claim).lost_size(), 1);
  EXPECT_EQ(Renew(logs_["a"].claim).lost_size(), 0);
  wire::YieldClaimRequest late_yield;
  *late_yield.mutable_claim() = first.claim;
  Must(recorder_.Call(&Journal::YieldClaim, late_yield));
  EXPECT_THAT(Claim(), IsEmpty());

  // A planner holds such a claim after the database was restored.
  wire::AppendRequest ahead = Next("a", {});
  ahead.mutable_claim()->set_epoch(3);
  EXPECT_THAT(Send(ahead), stale);
  EXPECT_EQ(Renew(ahead.claim()).lost_size(), 1);

  Yield("a");
  EXPECT_EQ(ReadLog("a").owner(), "");
  EXPECT_THAT(Send(Next("a", {})), stale);
  EXPECT_EQ(Renew(logs_["a"].claim).lost_size(), 1);

  Claim(kLapsesAtOnce);
  Append("a", {kSucceeded});
  EXPECT_THAT(Claim(), IsEmpty());
  EXPECT_EQ(Renew(logs_["a"].claim).lost_size(), 0);
}

TEST_F(QueueTest, RacingPlannersExceedNoLimitAndShareNoClaim) {
  for (int i = 0; i < 12; ++i) {
    Create(absl::StrCat("k", i), "queue { concurrency_key: 'erp' concurrency_limit: 3 }");
  }
  EXPECT_THAT(ClaimAtOnce(""), ElementsAre("sessions/k0", "sessions/k1", "sessions/k2"));
  for (int i = 0; i < 12; ++i) Create(absl::StrCat("f", i));
  EXPECT_THAT(ClaimAtOnce("default_max_running: 5"), ElementsAre("sessions/f0", "sessions/f1"));
  EXPECT_THAT(ClaimAtOnce("idle_executors { key: 'main' value: 6 }"), ElementsAre("sessions/f2"));

  Value("UPDATE sessions SET claim_expiry = now() RETURNING 1 AS value");
  EXPECT_THAT(ClaimAtOnce(kNoneIdle), ElementsAre("sessions/f0", "sessions/f1", "sessions/f2",
                                                  "sessions/k0", "sessions/k1", "sessions/k2"));
}

TEST_F(QueueTest, ARequestIdGivesOneEffectAndOneAnswer) {
  std::vector<wire::SubmitRequest> twins;
  for (int i = 0; i < 8; ++i)
    twins.emplace_back(Creation(absl::StrCat("s", i))).set_request_id("once");
  Recorder* recorders[] = {&recorder_, &Second()};
  Names names(8);
  InParallel(8, [&](int i) {
    names[i] = Must(recorders[i % 2]->Call(&Journal::Submit, twins[i])).create_session().name();
  });
  const Names claimed = Claim();
  ASSERT_EQ(claimed.size(), 1);
  EXPECT_THAT(names, ::testing::Each("sessions/" + claimed[0]));

  Append(claimed[0], {kSucceeded});
  const auto find = [&](const std::string& changes) {
    return recorder_.Call(
        &Journal::FindAnswer,
        Text<wire::FindAnswerRequest>("tenant: 'default' request_id: 'once' " + changes));
  };
  EXPECT_EQ(Must(find("")).create_session().state(), v1::SESSION_STATE_QUEUED);
  const auto reused = FailsWith(Code::kAlreadyExists, reasons::kRequestIdReused);
  EXPECT_THAT(find("request_digest: 'other'"), reused);
  EXPECT_THAT(Submit("request_id: 'once' request_digest: 'other' pause_queue {}"), reused);
  EXPECT_THAT(find("tenant: 'other'"), FailsWith(Code::kNotFound, reasons::kRequestNotFound));

  EXPECT_THAT(Submit("request_id: 'free' cancel_session { name: 'sessions/none' }"),
              FailsWith(Code::kNotFound, reasons::kSessionNotFound));
  EXPECT_THAT(Submit("request_id: 'free' resume_queue {}"),
              FailsWith(Code::kNotFound, reasons::kBrakeNotFound));
  EXPECT_THAT(find("request_id: 'free'"), FailsWith(Code::kNotFound, reasons::kRequestNotFound));
}

TEST_F(QueueTest, AFullQueueRefusesWithARetryDelay) {
  Create("foreign", "", "other");
  std::vector<wire::SubmitRequest> requests;
  for (int i = 0; i < 8; ++i) {
    requests.emplace_back(Creation(absl::StrCat("s", i)))
        .mutable_create_session()
        ->set_max_queued(3);
  }
  Recorder* recorders[] = {&recorder_, &Second()};
  std::atomic<int> accepted = 0;
  std::atomic<int> refused = 0;
  InParallel(8, [&](int i) {
    const absl::Status status = recorders[i % 2]->Call(&Journal::Submit, requests[i]).status();
    if (status.ok()) {
      ++accepted;
      return;
    }
    refused = i;
    EXPECT_THAT(status, FailsWith(Code::kResourceExhausted, reasons::kQueueFull));
    EXPECT_GT(RetryDelayOf(status), absl::ZeroDuration());
  });
  EXPECT_EQ(accepted, 3);
  Append(Claim().back(), {kLeased});
  Must(recorder_.Call(&Journal::Submit, requests[refused]));
}

TEST_F(QueueTest, CancelsReachTheMatchingUnfinishedSessionsUntilTheyEnd) {
  const std::string label = "labels { key: 'day' value: 'mon' }";
  CreateAndClaim("done", label);
  Append("done", {kSucceeded});
  CreateAndClaim("running", label);
  Create("queued", label);
  Create("spared", label + "desktop { pool: 'spare' }");
  Create("foreign", label, "other");
  const auto answer =
      Must(Submit("request_id: 'c' cancel_sessions { selector { pool: 'main' " + label + "} }"));
  EXPECT_EQ(answer.cancel_sessions().session_count(), 2);
  EXPECT_THAT(Submit("cancel_sessions {}"), IsError(Code::kInvalidArgument, "selector"));
  EXPECT_EQ(Must(Submit("cancel_session { name: 'sessions/done' }")).cancel_session().state(),
            v1::SESSION_STATE_SUCCEEDED);
  Cancel("running");
  for (const char* id : {"done", "spared", "foreign"}) EXPECT_THAT(Inbox(id).messages(), IsEmpty());
  const wire::ReadInboxResponse inbox = Inbox("running");
  ASSERT_EQ(inbox.messages_size(), 2);
  EXPECT_EQ(inbox.messages(0).cancel().request_id(), "c");
  EXPECT_EQ(inbox.messages(0).actor(), "ops");
  EXPECT_EQ(Renew(logs_["running"].claim).with_messages_size(), 1);

  const wire::AppendRequest ending = Next("running", {kCancelled});
  std::vector<wire::SubmitRequest> cancels(6);
  for (auto& cancel : cancels) cancel = Request("cancel_session { name: 'sessions/running' }");
  Recorder& second = Second();
  InParallel(7, [&](int i) {
    Must(i == 3 ? Send(ending) : second.Call(&Journal::Submit, cancels[i % 6]).status());
  });
  EXPECT_THAT(Inbox("running").messages(), IsEmpty());
}

TEST_F(QueueTest, ABrakeTripsAfterFailuresInARowOfSessionsThatHadADesktop) {
  const auto brakes = [&] {
    return Must(recorder_.Call(&Journal::ReadBrakes,
                               Text<wire::ReadBrakesRequest>("tenant: 'default'")))
        .brakes();
  };
  const std::string selector = "selector { pool: 'main' }";
  EXPECT_FALSE(
      Must(Submit("pause_queue { after_failures: 2 " + selector + "}")).pause_queue().paused());
  Must(Submit("pause_queue { after_failures: 1 selector { pool: 'spare' } }"));
  const std::vector<std::pair<Names, int>> endings = {
      {{kLeased, kFailed}, 1}, {{kLeased, kSucceeded}, 0},
      {{kLeased, kFailed}, 1}, {{kLeased, kCancelled}, 1},
      {{kFailed}, 1},          {{kLeased, kFailed}, 2}};
  for (const auto& [events, count] : endings) {
    const std::string id = absl::StrCat("s", logs_.size());
    CreateAndClaim(id);
    Append(id, events);
    EXPECT_EQ(brakes()[0].failures_in_a_row(), count) << id;
  }
  EXPECT_EQ(brakes()[0].reason(), "failures in a row: 2");
  EXPECT_FALSE(brakes()[1].paused());
  Create("held");
  EXPECT_THAT(Claim(), IsEmpty());

  const v1::Brake resumed = Must(Submit("resume_queue {" + selector + "}")).resume_queue();
  EXPECT_EQ(resumed.failures_in_a_row(), 0);
  EXPECT_EQ(resumed.pause_after_failures(), 2);
  EXPECT_THAT(Claim(), ElementsAre("held"));
  Must(Submit("resume_queue { disarm: true " + selector + "}"));
  EXPECT_EQ(brakes().size(), 1);

  Value(
      "INSERT INTO brakes (tenant, selector, traits, digest) SELECT 'default', '', '{x}', n "
      "FROM generate_series(1, 999) AS n RETURNING 1 AS value");
  EXPECT_THAT(Submit("pause_queue {}"), IsError(Code::kResourceExhausted, "1000 brakes"));
  EXPECT_TRUE(Must(Submit("pause_queue { selector { pool: 'spare' } }")).pause_queue().paused());
}

}  // namespace
}  // namespace steadyhand::testing
