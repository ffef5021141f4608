#include "tests/integration/faults/rig/storm.h"

#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

TEST(StormTest, WithExecutorsSparedNoSessionFailsAndNoInputIsRepeated) {
  RunStorm({.seed = 1, .faults = kFaultsForFullCover, .spare_executors = true});
}

TEST(StormTest, OnlyTheLossOfItsExecutorFailsASessionAndNoInputIsRepeated) {
  RunStorm({.seed = 2, .faults = kFaultsForFullCover});
}

}  // namespace
}  // namespace steadyhand::testing
