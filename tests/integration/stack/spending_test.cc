// A tenant's dollars a day.

#include <absl/strings/str_cat.h>

#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

TEST(SpendingTest, NoModelCallStartsOnceTheDaysBudgetIsSpent) {
  Deployment product({.script = "conversations: [{turns: [{calls: [screenshot]}, {text: Done.}]}]",
                      .config = "default_tenant: {max_daily_cost_micros: 1}\n"
                                "tenants: {default: {max_running: 5}}"});
  const auto over_budget = FailedFor(v1::FAILURE_REASON_TENANT_BUDGET, "budget");
  const v1::Session first = product.Run(Deployment::Spec("First"));
  EXPECT_THAT(first, over_budget);
  EXPECT_EQ(product.RequestsAbout("First").size(), 1);
  EXPECT_EQ(product.Sql("SELECT sum(cost_micros) FROM spending"),
            absl::StrCat(first.usage().cost_micros(), "\n"));

  EXPECT_THAT(product.Run(Deployment::Spec("Second")), over_budget);
  EXPECT_EQ(product.RequestsAbout("Second").size(), 0);

  // Neither yesterday's spending counts, nor another tenant's.
  product.Sql(
      "UPDATE spending SET day = day - 1; "
      "INSERT INTO spending SELECT 'other', day + 1, part, cost_micros FROM spending");
  product.Run(Deployment::Spec("Third"));
  EXPECT_EQ(product.RequestsAbout("Third").size(), 1);
}

}  // namespace
}  // namespace steadyhand::testing
