// Gives each fuzz target its seeds, which include every input that once found a fault.

#include "services/lib/base/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::fuzz {
namespace {

TEST(FuzzTest, EachTargetsPropertiesHoldForItsSeeds) {
  for (const auto& [name, target] : Targets()) {
    const std::filesystem::path folder = testing::SourcePath("tests/fuzz/seeds/" + name);
    EXPECT_FALSE(std::filesystem::is_empty(folder)) << name;
    for (const auto& seed : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(target(testing::Must(ReadFile(seed.path())))) << seed.path();
    }
  }
}

}  // namespace
}  // namespace steadyhand::fuzz
