#include "services/planner/scaling/rules.h"

#include <google/protobuf/text_format.h>

#include "services/planner/settings/settings.h"
#include "tests/support/checks.h"

namespace steadyhand::planner {
namespace {

using ::testing::ElementsAre;
using testing::IsError;
using testing::Must;
using ::testing::Pair;

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

wire::PoolScaling Scaling(const std::string& text) { return FromText<wire::PoolScaling>(text); }

wire::ExecutorStatus Without(const std::string& state) {
  return FromText<wire::ExecutorStatus>("state: EXECUTOR_STATE_" + state);
}

wire::ExecutorStatus With(const std::string& state) {
  return FromText<wire::ExecutorStatus>("session { name: 's' } state: EXECUTOR_STATE_" + state);
}

TEST(DemandTest, IsBusyPlusStartablePlusSparesWithinTheBounds) {
  EXPECT_EQ(DemandOf(Scaling("max: 9 warm_spares: 1"), 2, 3, {}), 6);
  EXPECT_EQ(DemandOf(Scaling("max: 4 warm_spares: 1"), 2, 3, {}), 4);
  EXPECT_EQ(DemandOf(Scaling("min: 2 max: 4"), 0, 1, {}), 2);
  EXPECT_EQ(DemandOf(Scaling("max: 4"), 0, 0, {}), 0);
  EXPECT_EQ(DemandOf(Scaling("max: 4 warm_spares: 2147483647"), 1, 1, {}), 4);
}

TEST(DemandTest, LeavesOutSessionsOnDrainingExecutors) {
  const ExecutorStatuses executors = {
      {"a:1", With("DRAINING")}, {"b:1", Without("DRAINING")}, {"c:1", With("LEASED")}};
  EXPECT_EQ(DemandOf(Scaling("max: 9"), 2, 0, executors), 1);
  // A session that has ended is still on its executor for a moment.
  EXPECT_EQ(DemandOf(Scaling("max: 9"), 0, 3, executors), 3);
}

// The scale after each of these demands, which are read 10 s apart, with a delay of 30 s.
std::vector<int> Follow(int scale, const std::vector<int>& demands,
                        absl::Duration in_office = absl::Hours(1)) {
  const wire::PoolScaling scaling = Scaling("scale_down_delay { seconds: 30 }");
  DemandHistory history(absl::Seconds(30));
  std::vector<int> scales;
  absl::Duration elapsed;
  for (const int demand : demands) {
    scale = ChooseScale(scaling, scale, history.Add(absl::UnixEpoch() + elapsed, demand),
                        in_office + elapsed);
    scales.push_back(scale);
    elapsed += absl::Seconds(10);
  }
  return scales;
}

TEST(ChooseScaleTest, GrowsAtOnceEvenFromZeroAndWhenNewlyElected) {
  EXPECT_THAT(Follow(0, {0, 1, 4}, absl::ZeroDuration()), ElementsAre(0, 1, 4));
}

TEST(ChooseScaleTest, ShrinksToTheHighestDemandWithinTheDelay) {
  EXPECT_THAT(Follow(0, {4, 1, 3, 0, 0, 0, 0}), ElementsAre(4, 4, 4, 4, 3, 3, 0));
}

TEST(ChooseScaleTest, ADipDoesNotShrinkThePool) {
  EXPECT_THAT(Follow(4, {4, 0, 0, 0, 4, 0, 0, 0}), ::testing::Each(4));
}

TEST(ChooseScaleTest, WaitsAWholeDelayAfterAGapInTheReadings) {
  EXPECT_THAT(Follow(4, {1, 1, 1, 1}), ElementsAre(4, 4, 4, 1));
}

TEST(ChooseScaleTest, WaitsAWholeDelayAfterItsElection) {
  const wire::PoolScaling scaling = Scaling("scale_down_delay { seconds: 30 }");
  EXPECT_EQ(ChooseScale(scaling, 4, {.current = 1, .peak = 1}, absl::Seconds(29)), 4);
  EXPECT_EQ(ChooseScale(scaling, 4, {.current = 1, .peak = 1}, absl::Seconds(30)), 1);
}

TEST(ChooseScaleTest, DoesNotGrowForADemandThatHasPassed) {
  EXPECT_EQ(ChooseScale({}, 2, {.current = 1, .peak = 5}, absl::Hours(1)), 2);
}

TEST(CostsTest, ChangesOnlyTheCostsThatAreWrong) {
  const std::vector<kubernetes::Pod> pods = {
      {"busy", {"10.0.0.1"}, true, 0},           {"idle", {"10.0.0.10"}, true, 0},
      {"was-busy", {"10.0.0.2"}, true, 1000},    {"still-busy", {"10.0.0.3"}, true, 1000},
      {"six", {"10.0.0.4", "fd00::4"}, true, 0}, {"starting", {}, false, 0}};
  const ExecutorStatuses executors = {{"10.0.0.1:7", With("LEASED")},
                                      {"10.0.0.10:7", Without("IDLE")},
                                      {"10.0.0.2:7", Without("PREPARING")},
                                      {"10.0.0.3:7", With("LEASED")},
                                      {"[fd00::4]:7", With("LEASED")}};
  EXPECT_THAT(Must(CostsToSet(pods, executors)),
              ElementsAre(Pair("busy", 1000), Pair("six", 1000), Pair("was-busy", 0)));
}

TEST(CostsTest, AReadyPodThatDoesNotAnswerIsAnObstacle) {
  for (const ExecutorStatuses& executors :
       {ExecutorStatuses{{"10.0.0.1:7", Without("UNREACHABLE")}},
        ExecutorStatuses{{"10.0.0.11:7", Without("IDLE")}}}) {
    EXPECT_THAT(CostsToSet({{"mute", {"10.0.0.1"}, true, 0}}, executors),
                IsError(absl::StatusCode::kFailedPrecondition, "the pod mute"));
  }
}

absl::StatusOr<Settings> SettingsWith(const std::string& scaling) {
  return Settings::From(
      FromText<wire::PlannerConfig>("pools { name: 'a' scaling { deployment: 'taken' max: 1 } }"
                                    "pools { name: 'b' scaling { " +
                                    scaling + " } }"),
      [](const std::string&) { return ""; });
}

TEST(ScalingSettingsTest, FillsInTheDefaults) {
  const wire::PoolScaling scaling = Must(SettingsWith("")).config.pools(1).scaling();
  EXPECT_EQ(scaling.max(), 10'000);
  EXPECT_EQ(scaling.scale_down_delay().seconds(), 60);
}

TEST(ScalingSettingsTest, NamesWhatIsWrong) {
  for (const auto& [scaling, words] : std::map<std::string, std::string>{
           {"deployment: 'd'", "pool \"b\": scaling.max is needed"},
           {"deployment: 'd/e' max: 1", "is not a Kubernetes name"},
           {"deployment: '..' max: 1", "is not a Kubernetes name"},
           {"deployment: 'taken' max: 1", "is another pool's"},
           {"max: 10001", "scaling.max must be from 1 to 10000"},
           {"min: 3 max: 2", "scaling.min must be from 0 to max"},
           {"min: -1", "scaling.min must be from 0 to max"},
           {"warm_spares: -1", "scaling.warm_spares"},
           {"scale_down_delay { seconds: -1 }", "scaling.scale_down_delay"}}) {
    EXPECT_THAT(SettingsWith(scaling), IsError(absl::StatusCode::kInvalidArgument, words));
  }
}

}  // namespace
}  // namespace steadyhand::planner
