#include "clients/cli/records/filter.h"

#include "services/lib/session/time.h"
#include "tests/support/checks.h"

namespace steadyhand::cli {
namespace {

absl::Time InJune(int day, int hour) {
  return absl::FromCivil(absl::CivilHour(2026, 6, day, hour), absl::UTCTimeZone());
}

TEST(FilterTest, ABoundIsAWholeDayATimeOrAnAge) {
  struct Case {
    std::string text;
    absl::Time since;
    absl::Time before;
  };
  const absl::Time now = InJune(20, 12);
  for (const Case& each : {Case{"2026-06-10", InJune(10, 0), InJune(11, 0)},
                           {"2026-06-10T14:00:00+02:00", InJune(10, 12), InJune(10, 12)},
                           {"7d", InJune(13, 12), InJune(13, 12)},
                           {"1.5d", InJune(19, 0), InJune(19, 0)},
                           {"120m", InJune(20, 10), InJune(20, 10)}}) {
    EXPECT_EQ(FromProto(testing::Must(MakeFilter({.since = each.text}, now)).created_since()),
              each.since);
    EXPECT_EQ(FromProto(testing::Must(MakeFilter({.until = each.text}, now)).created_before()),
              each.before);
  }
}

TEST(FilterTest, ABoundThatIsUnclearIsRefused) {
  for (const char* text : {"7", "0", "-7d", "-1h", "d", "inf", "infinite-past", "999999999d",
                           "2026-06-31", "2026-06-10T14:00:00", "yesterday"}) {
    EXPECT_THAT(std::string(MakeFilter({.since = text}, InJune(20, 12)).status().message()),
                ::testing::HasSubstr("--since takes"))
        << text;
  }
  EXPECT_FALSE(MakeFilter({.since = "1d", .until = "7d"}, InJune(20, 12)).ok());
}

TEST(FilterTest, NoFlagsMakeAnEmptyFilterButAnEmptyGoalIsACondition) {
  EXPECT_EQ(testing::Must(MakeFilter({}, InJune(1, 0))).ByteSizeLong(), 0);
  EXPECT_TRUE(testing::Must(MakeFilter({.failed_goal = ""}, InJune(1, 0))).has_failed_goal());
}

}  // namespace
}  // namespace steadyhand::cli
