#include <future>

#include "tests/unit/executor/executor_fixture.h"

namespace steadyhand::executor {
namespace {

using LeaseTest = ExecutorTest;
constexpr absl::Duration kInstant = absl::Milliseconds(1);

TEST_F(LeaseTest, GivesTheDesktopToOneOfManyWhoAskAtOnce) {
  std::vector<std::future<absl::StatusOr<wire::Lease>>> answers;
  for (char name = 'a'; name < 'i'; ++name) {
    answers.push_back(
        std::async(std::launch::async, [=, this] { return Acquire(Session({name})); }));
  }
  std::vector<std::string> refusals;
  refusals.reserve(answers.size());
  for (auto& answer : answers) refusals.push_back(Reason(answer.get()));
  EXPECT_EQ(std::ranges::count(refusals, reasons::kExecutorBusy), 7);
  EXPECT_EQ(std::ranges::count(refusals, ""), 1);
}

TEST_F(LeaseTest, AnotherTenantsSessionOfTheSameNameIsAStranger) {
  const wire::Lease lease = Must(Acquire());
  EXPECT_EQ(Reason(Acquire(Session("sessions/a", "other"))), reasons::kExecutorBusy);
  executor_.Release(Session("sessions/a", "other"));
  executor_.Release(Session("sessions/b"));
  EXPECT_TRUE(executor_.Renew(lease).ok());
}

TEST_F(LeaseTest, AnUnusedLeaseIsIssuedAgainAndItsOldTokenDies) {
  const wire::Lease first = Must(Acquire(Session("a"), 2));
  const wire::Lease second = Must(Acquire(Session("a"), 2));
  const wire::Lease third = Must(Acquire(Session("a"), 3));
  EXPECT_EQ(Reason(Acquire(Session("a"), 2)), reasons::kStaleEpoch);
  EXPECT_EQ(Reason(executor_.Renew(first)), reasons::kDesktopLost);
  EXPECT_EQ(Reason(executor_.Renew(AtEpoch(second, 9))), reasons::kDesktopLost);
  EXPECT_TRUE(executor_.Renew(third).ok());
}

TEST_F(LeaseTest, AskingAgainForAUsedLeaseMeansThatTheRecordLostIt) {
  const wire::Lease lease = Must(Acquire(Session("a"), 2));
  Must(executor_.Renew(lease));
  EXPECT_EQ(Reason(Acquire(Session("a"), 1)), reasons::kStaleEpoch);
  EXPECT_EQ(Reason(Acquire(Session("a"), 2)), reasons::kRecordDiverged);
  EXPECT_EQ(Reason(Acquire(Session("a"), 3)), reasons::kRecordDiverged);
  EXPECT_TRUE(executor_.Renew(lease).ok());
}

TEST_F(LeaseTest, AfterATakeoverTheOldEpochCanDoNothing) {
  const wire::Lease old = Must(Acquire());
  Must(executor_.Renew(AtEpoch(old, 2)));
  EXPECT_THAT(executor_.Renew(old), IsError(absl::StatusCode::kAborted, "taken over"));
  EXPECT_EQ(Reason(Perform(old, "", "b1", {"x"})), reasons::kStaleEpoch);
  EXPECT_EQ(Reason(executor_.Fence(old, kStays)), reasons::kStaleEpoch);
  EXPECT_THAT(Outcomes(Perform(AtEpoch(old, 2), "", "b1", {"y"})), ElementsAre(kDone));
  EXPECT_THAT(desk_.Typed(), ElementsAre("y"));
}

TEST_F(LeaseTest, AnUnusedLeaseExpiresWithoutAReset) {
  const wire::Lease lease = Must(Acquire());
  executor_.Advance(timers_.unused_timeout - kInstant);
  EXPECT_EQ(executor_.status().session().name(), "sessions/a");
  executor_.Advance(kInstant);
  EXPECT_EQ(executor_.status().state(), v1::EXECUTOR_STATE_IDLE);
  EXPECT_THAT(executor_.Renew(lease), IsError(absl::StatusCode::kFailedPrecondition, "no such"));
  EXPECT_EQ(desk_.desktops_made, 1);
}

TEST_F(LeaseTest, AUsedLeaseOutlastsSilenceUntilItsGraceEndsAndIsThenCleaned) {
  const wire::Lease lease = Must(Acquire());
  for (int i = 0; i < 3; ++i) {
    Must(executor_.Renew(lease));
    executor_.Advance(timers_.grace - kInstant);
  }
  EXPECT_EQ(Reason(executor_.Renew(AtEpoch(lease, 0))), reasons::kStaleEpoch);
  executor_.Advance(kInstant);
  EXPECT_EQ(Reason(executor_.Renew(lease)), reasons::kDesktopLost);
  EXPECT_TRUE(Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_EQ(desk_.desktops_made, 2);
}

TEST_F(LeaseTest, NeitherRenewalNorARunningBatchOutlastsTheLongestLife) {
  const wire::Lease lease = Must(Acquire());
  StartAndLeave(lease, {"slow", "never"});
  for (int minute = 0; minute < 125; ++minute) {
    Must(executor_.Renew(lease));
    executor_.Advance(absl::Minutes(1));
  }
  EXPECT_EQ(Reason(executor_.Renew(lease)), reasons::kDesktopLost);
  EXPECT_TRUE(Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_THAT(desk_.Typed(), ElementsAre("slow"));
}

TEST_F(LeaseTest, ALapseReleasesHeldInputAndRefusesTheNextInputOnce) {
  const wire::Lease lease = Must(Acquire());
  Must(Perform(lease, "", "b1", {"hold"}));
  executor_.Advance(timers_.renewal_timeout);
  ASSERT_TRUE(Eventually([&] { return !desk_.holding; }));

  const wire::BatchReport report = Must(Perform(lease, "b1", "b2", {"?look", "x", "y"}));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kRefused, kSkipped));
  EXPECT_THAT(report.results(1).message(), HasSubstr("were released"));
  EXPECT_THAT(Outcomes(Perform(lease, "b2", "b3", {"z"})), ElementsAre(kDone));
}

TEST_F(LeaseTest, ALapseWaitsForTheRunningBatch) {
  StartAndLeave(Must(Acquire()), {"hold", "slow", "after"});
  executor_.Advance(timers_.renewal_timeout);
  EXPECT_TRUE(desk_.holding);
  desk_.finish.Ring();
  EXPECT_TRUE(Eventually([&] { return !desk_.holding; }));
  EXPECT_THAT(desk_.Typed(), ElementsAre("hold", "slow", "after"));
}

TEST_F(LeaseTest, ALapseWithNothingHeldCostsNothing) {
  const wire::Lease lease = Must(Acquire());
  Must(Perform(lease, "", "b1", {"x"}));
  executor_.Advance(timers_.renewal_timeout);
  EXPECT_THAT(Outcomes(Perform(lease, "b1", "b2", {"y"})), ElementsAre(kDone));
}

TEST_F(LeaseTest, ReleaseStopsTheBatchAndTheNextSessionStartsAfresh) {
  StartAndLeave(Must(Acquire()), {"hold", "slow", "never"});
  executor_.Release(Session("sessions/a"));
  ASSERT_TRUE(Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_FALSE(desk_.holding);

  const wire::Lease next = Must(Acquire(Session("sessions/b")));
  EXPECT_THAT(Outcomes(Perform(next, "", "b1", {"x"})), ElementsAre(kDone));
  EXPECT_THAT(desk_.Typed(), ElementsAre("hold", "slow", "x"));
}

TEST_F(LeaseTest, NeverLendsADeadDesktopAndSaysWhyItCannotMakeAnother) {
  desk_.can_prepare = false;
  desk_.alive = false;
  EXPECT_EQ(Reason(Acquire()), reasons::kExecutorBusy);
  ASSERT_TRUE(Eventually([&] { return executor_.status().problem() == "no display"; }));
  EXPECT_EQ(executor_.status().state(), v1::EXECUTOR_STATE_PREPARING);

  desk_.can_prepare = true;
  ASSERT_TRUE(Becomes(v1::EXECUTOR_STATE_IDLE));
  EXPECT_EQ(executor_.status().problem(), "");
}

TEST_F(LeaseTest, ReplacesADesktopThatDiesWhileIdle) {
  desk_.alive = false;
  EXPECT_TRUE(Eventually([&] { return desk_.desktops_made == 2; }));
}

TEST_F(LeaseTest, AWatcherSeesEachStateUpToTheEndOfADrain) {
  std::vector<std::string> seen;
  wire::Lease lease;
  // Each status sets off the next change.
  const auto react = [&](const wire::ExecutorStatus& status) {
    seen.push_back(v1::ExecutorState_Name(status.state()) + " " + status.session().name());
    if (seen.size() == 1) lease = Must(Acquire(Session("a")));
    if (seen.size() == 2) executor_.Drain();
    if (seen.size() != 3) return;
    EXPECT_EQ(Reason(Acquire(Session("b"))), reasons::kExecutorBusy);
    EXPECT_THAT(Outcomes(Perform(lease, "", "b1", {"x"})), ElementsAre(kDone));
    EXPECT_FALSE(executor_.drained());
    executor_.Release(Session("a"));
  };
  EXPECT_THAT(executor_.WatchStatus(react, kStays),
              IsError(absl::StatusCode::kUnavailable, "exiting"));
  EXPECT_THAT(seen, ElementsAre("EXECUTOR_STATE_IDLE ", "EXECUTOR_STATE_LEASED a",
                                "EXECUTOR_STATE_DRAINING a", "EXECUTOR_STATE_DRAINING "));
  EXPECT_TRUE(executor_.drained());
}

}  // namespace
}  // namespace steadyhand::executor
