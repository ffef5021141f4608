#include <random>

#include "tests/unit/executor/executor_fixture.h"

namespace steadyhand::executor {
namespace {

class BatchTest : public ExecutorTest {
 protected:
  void SetUp() override {
    ExecutorTest::SetUp();
    lease_ = Must(Acquire());
  }

  wire::Lease lease_;
};

TEST_F(BatchTest, StopsAtTheFirstActionThatIsNotDone) {
  const wire::BatchReport report = Must(Perform(lease_, "", "b1", {"a", "fail", "b"}));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kFailed, kSkipped));
  EXPECT_TRUE(report.results(0).has_duration() && report.results(1).has_duration());
  EXPECT_THAT(Outcomes(Perform(lease_, "b1", "b2", {"refuse", "c"})),
              ElementsAre(kRefused, kSkipped));
  EXPECT_THAT(desk_.Typed(), ElementsAre("a", "fail"));
}

TEST_F(BatchTest, ARepeatGetsTheStoredReport) {
  const std::string first = Must(Perform(lease_, "", "b1", {"a"})).SerializeAsString();
  EXPECT_EQ(Must(Perform(lease_, "", "b1", {"a"})).SerializeAsString(), first);
  EXPECT_THAT(desk_.Typed(), ElementsAre("a"));
}

TEST_F(BatchTest, ANewOwnerJoinsTheRunningBatchWithoutDisturbingIt) {
  StartAndLeave(lease_, {"slow", "after"});
  Must(executor_.Renew(AtEpoch(lease_, 2)));
  const auto finish_once_waiting = [&] {
    desk_.finish.Ring();
    return false;
  };
  EXPECT_THAT(Outcomes(executor_.Perform(Request(AtEpoch(lease_, 2), "", "b1", {"slow", "after"}),
                                         finish_once_waiting)),
              ElementsAre(kDone, kDone));
  EXPECT_THAT(desk_.Typed(), ElementsAre("slow", "after"));
}

TEST_F(BatchTest, RunsNothingThatDoesNotFollowTheLastBatch) {
  EXPECT_EQ(Reason(Perform(lease_, "b0", "b1", {"x"})), reasons::kRecordDiverged);
  EXPECT_THAT(Perform(lease_, "", "", {"x"}), IsError(absl::StatusCode::kInvalidArgument, "hash"));
  Must(Perform(lease_, "", "b1", {"a"}));
  Must(Perform(lease_, "b1", "b2", {"b"}));
  EXPECT_EQ(Reason(Perform(lease_, "", "b1", {"a"})), reasons::kRecordDiverged);
  EXPECT_EQ(Reason(Perform(lease_, "b1", "other b2", {"b"})), reasons::kRecordDiverged);
  EXPECT_EQ(Reason(Perform(lease_, "b3", "b4", {"x"})), reasons::kRecordDiverged);
  EXPECT_THAT(desk_.Typed(), ElementsAre("a", "b"));
}

TEST_F(BatchTest, NoBatchFollowsOneThatStillRuns) {
  StartAndLeave(lease_, {"slow"});
  EXPECT_EQ(Reason(Perform(lease_, "b1", "b2", {"x"})), reasons::kRecordDiverged);
}

TEST_F(BatchTest, AFenceKeepsOutALateBatchUntilAHigherEpochComes) {
  EXPECT_EQ(Must(executor_.Fence(AtEpoch(lease_, 2), kStays)).batch_hash(), "");
  EXPECT_EQ(Reason(Perform(lease_, "", "b1", {"x"})), reasons::kStaleEpoch);
  EXPECT_EQ(Reason(Perform(AtEpoch(lease_, 2), "", "b1", {"x"})), reasons::kStaleEpoch);
  EXPECT_THAT(Outcomes(Perform(AtEpoch(lease_, 3), "", "b1", {"y"})), ElementsAre(kDone));
  EXPECT_THAT(desk_.Typed(), ElementsAre("y"));
}

TEST_F(BatchTest, AFenceStopsTheBatchReleasesHeldInputAndReports) {
  StartAndLeave(lease_, {"hold", "slow", "never"});
  const wire::BatchReport report = Must(executor_.Fence(lease_, kStays));
  EXPECT_FALSE(desk_.holding);
  EXPECT_EQ(report.batch_hash(), "b1");
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kFailed, kSkipped));
  EXPECT_EQ(Outcomes(executor_.Fence(lease_, kStays)), Outcomes(report));
  EXPECT_EQ(Outcomes(Perform(lease_, "", "b1", {"hold", "slow", "never"})), Outcomes(report));
  EXPECT_THAT(desk_.Typed(), ElementsAre("hold", "slow"));
}

TEST_F(BatchTest, InputInFlightWhenTheDesktopDiesIsUnknownAndNothingRunsAfterIt) {
  const wire::BatchReport report = Must(Perform(lease_, "", "b1", {"a", "crash", "b"}));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kUnknown, kSkipped));
  EXPECT_THAT(report.desktop_lost(), HasSubstr("the display died"));

  desk_.alive = true;
  const wire::BatchReport later = Must(Perform(lease_, "b1", "b2", {"c"}));
  EXPECT_THAT(Outcomes(later), ElementsAre(kSkipped));
  EXPECT_EQ(later.desktop_lost(), report.desktop_lost());
  EXPECT_THAT(desk_.Typed(), ElementsAre("a", "crash"));
}

TEST_F(BatchTest, ALookThatLosesTheDesktopLeavesNoDoubt) {
  EXPECT_THAT(Outcomes(Perform(lease_, "", "b1", {"?crash"})), ElementsAre(kFailed));
}

TEST_F(BatchTest, ADesktopThatDiedBetweenBatchesLeavesNoDoubt) {
  Must(Perform(lease_, "", "b1", {"a"}));
  desk_.alive = false;
  const wire::BatchReport report = Must(Perform(lease_, "b1", "b2", {"b"}));
  EXPECT_THAT(Outcomes(report), ElementsAre(kSkipped));
  EXPECT_NE(report.desktop_lost(), "");
}

TEST_F(BatchTest, RefusesAnOversizedBatchWhole) {
  const wire::BatchReport report =
      Must(Perform(lease_, "", "b1", std::vector<std::string>(257, "x")));
  EXPECT_EQ(report.results_size(), 257);
  EXPECT_THAT(report.results(0).message(), HasSubstr("at most 256"));
  EXPECT_THAT(desk_.Typed(), IsEmpty());
  EXPECT_THAT(Outcomes(Perform(lease_, "b1", "b2", std::vector<std::string>(256, "x"))),
              ::testing::Each(kDone));
}

TEST_F(BatchTest, SendsEachPictureOnceAndStopsWhenTheReportIsFull) {
  const wire::BatchReport report = Must(
      Perform(lease_, "", "b1", {"picture 1", "picture 1", "picture 2", "picture 3", "x", "y"}));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kDone, kDone, kDone, kRefused, kSkipped));
  EXPECT_EQ(report.blobs_size(), 3);
}

// Planners with changing epochs race through the same chain of batches, and go back at random.
TEST_F(BatchTest, RacingOwnersRunEachBatchOnceAndInOrder) {
  constexpr int kBatches = 200;
  std::atomic<int64_t> newest_epoch = 1;
  const auto hash = [](int i) { return i < 0 ? std::string() : std::to_string(i); };
  const auto race = [&](unsigned seed) {
    std::mt19937 random(seed);
    int64_t epoch = 1;
    for (int known = 0; known < kBatches;) {
      const int i = random() % 4 == 0 ? static_cast<int>(random() % (known + 1)) : known;
      const auto answer = Perform(AtEpoch(lease_, epoch), hash(i - 1), hash(i), {hash(i)});
      if (Reason(answer) == reasons::kStaleEpoch) {
        epoch = newest_epoch;
      } else if (i == known) {
        ++known;
      }
      if (random() % 16 == 0) epoch = ++newest_epoch;
    }
  };
  {
    std::vector<std::jthread> planners;
    planners.reserve(4);
    for (unsigned seed = 0; seed < 4; ++seed) planners.emplace_back(race, seed);
  }
  std::vector<std::string> expected;
  expected.reserve(kBatches);
  for (int i = 0; i < kBatches; ++i) expected.push_back(hash(i));
  EXPECT_EQ(desk_.Typed(), expected);
}

}  // namespace
}  // namespace steadyhand::executor
