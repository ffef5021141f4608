#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "steadyhand/v1/review.pb.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

class RetryTest : public ::testing::Test {
 protected:
  absl::StatusOr<v1::Session> Retry(const std::string& name, const std::string& more = "") {
    return product_.Call<v1::Session>(
        Parse<v1::RetrySessionRequest>("name: " + name + "\n" + more));
  }

  Deployment product_{{.script = R"(
conversations:
  - {match: Decline, turns: [{calls: [{name: give_up, input: {reason: No.}}]}]}
  - match: Abandon
    turns:
      - calls: [{name: key, input: {text: Return}}]
      - calls: [{name: give_up, input: {reason: No.}}]
  - turns: [{text: Done.}])"}};
};

TEST_F(RetryTest, ARetryHasTheFirstSpecWithItsEdits) {
  const v1::Session first = product_.Run(Deployment::Spec("Decline", R"(
labels: {a: b, c: d}
limits: {max_steps: 7, max_tokens: 900000, max_duration: 90.5s}
tools: {enabled: [computer, shell]}
waits: {allow_questions: true}
queue: {concurrency_key: erp}
secrets: [{name: pin, value: "73519", window_title: Ledger}])"));
  ASSERT_THAT(first, FailedFor(v1::FAILURE_REASON_GAVE_UP, ""));
  EXPECT_THAT(Retry(first.name()), IsError(absl::StatusCode::kFailedPrecondition, "pin"));
  EXPECT_THAT(Retry(first.name(), "edit: {clear: [limits.steps]}"),
              IsError(absl::StatusCode::kInvalidArgument, "limits.steps"));

  const std::string again = "edit: {changes: {secrets: [{name: pin, value: '73519'}]}}\n";
  const v1::Session second = Must(Retry(first.name(), again + "request_id: once"));
  EXPECT_EQ(second.retry_of(), first.name());
  EXPECT_EQ(second.spec().DebugString(), first.spec().DebugString());
  EXPECT_EQ(Must(Retry(first.name(), again + "request_id: once")).name(), second.name());
  EXPECT_EQ(ReasonOf(Retry(first.name(), again).status()), "ALREADY_RETRIED");
  EXPECT_EQ(product_.Get(first.name()).retried_by(), second.name());

  product_.Wait(second.name());
  const v1::Session third = product_.Wait(Must(Retry(second.name(), R"(
edit:
  clear: [secrets, limits.maxTokens]
  changes: {goals: [{task: Finish}], labels: {c: e}, limits: {max_duration: 60s}})"))
                                              .name());
  EXPECT_THAT(third, Succeeded());
  EXPECT_EQ(third.spec().goals_size(), 1);
  EXPECT_THAT(third.spec().labels(), UnorderedElementsAre(Pair("a", "b"), Pair("c", "e")));
  EXPECT_EQ(third.spec().limits().max_steps(), 7);
  EXPECT_EQ(third.spec().limits().max_tokens(), 0);
  EXPECT_EQ(third.spec().limits().max_duration().DebugString(), "seconds: 60\n");
  EXPECT_EQ(ReasonOf(Retry(third.name()).status()), "SESSION_SUCCEEDED");
}

TEST_F(RetryTest, AFilterRetriesWhatIsSafeOnceAndSaysWhyNotForTheRest) {
  const auto fail = [&](const std::string& task, const std::string& batch) {
    const std::string more =
        "verification: {}\ngoals: [{commits: true}]\nlabels: {batch: " + batch + "}";
    return product_.Run(product_.WithLogger(Deployment::Spec(task, more))).name();
  };
  const std::string declined = fail("Decline", "june");
  const std::string doubted = fail("Abandon", "june");
  const std::string other = fail("Decline", "july");
  EXPECT_THAT(product_.Call<v1::RetrySessionsResponse>(v1::RetrySessionsRequest()),
              IsError(absl::StatusCode::kInvalidArgument, "empty"));

  const auto request =
      Parse<v1::RetrySessionsRequest>("{filter: {labels: {batch: june}}, request_id: a}");
  const auto response = Must(product_.Call<v1::RetrySessionsResponse>(request));
  ASSERT_EQ(response.outcomes_size(), 2);
  EXPECT_EQ(response.outcomes(0).session(), doubted);
  EXPECT_EQ(response.outcomes(0).reason(), "SESSION_IN_DOUBT");
  const std::string retry = response.outcomes(1).retry();
  EXPECT_EQ(product_.Wait(retry).retry_of(), declined);

  // By now the retry has failed, and matches the filter too.
  EXPECT_EQ(Must(product_.Call<v1::RetrySessionsResponse>(request)).DebugString(),
            response.DebugString());
  EXPECT_THAT(product_.List("{}"), ElementsAre(retry, other, doubted, declined));
  EXPECT_EQ(product_.Typed(), "\n");
}

}  // namespace
}  // namespace steadyhand::testing
