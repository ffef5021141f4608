#include "services/planner/api/traceparent.h"

#include <gtest/gtest.h>

namespace steadyhand::planner {
namespace {

TEST(TraceparentTest, KeepsOnlyWhatTheStandardAllows) {
  const std::string trace = "0123456789abcdef0123456789abcdef";
  const std::string span = "0123456789abcdef";
  const std::string ids = "-" + trace + "-" + span + "-";
  EXPECT_EQ(ValidTraceparent("00" + ids + "01"), "00" + ids + "01");
  EXPECT_EQ(ValidTraceparent("02" + ids + "00-more-fields"), "02" + ids + "00");
  for (const std::string& header :
       {std::string(), std::string("---"), "00" + ids, "00" + ids + "1", "00" + ids + "0A",
        "00" + ids + "01-more", "02" + ids + "01x", "ff" + ids + "01", "0" + ids + "01",
        "00-" + std::string(32, '0') + "-" + span + "-01",
        "00-" + trace + "-" + std::string(16, '0') + "-01", "00-" + span + "-" + trace + "-01"}) {
    EXPECT_EQ(ValidTraceparent(header), "") << header;
  }
}

}  // namespace
}  // namespace steadyhand::planner
