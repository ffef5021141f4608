// "Done" is a claim: goals, their verification, and work that must not be posted twice.

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

bool Verifies(const ModelRequest& request) {
  return absl::StrContains(request.body, "report_verdict");
}

TEST(GoalsTest, AFalseDoneDoesNotSucceedAndTheNextGoalWaitsForATrueOne) {
  // The verdict follows the real screen: the logger's window is magenta.
  Deployment product({.script = R"(
verifications:
  - match_screen: {color: "#ff00ff"}
    turns: [{calls: [{name: report_verdict, input: {holds: false, finding: It is still open.}}]}]
  - turns:
      - text: It looks fine.
      - calls: [{name: type, input: {text: x}}]
      - calls: [{name: report_verdict, input: {finding: Sure.}}]
      - calls: [{name: report_verdict, input: {holds: true, finding: It is gone.}}]
conversations:
  - {match: Lie, turns: [{text: Closed., repeat: forever}]}
  - turns:
      - {expect: [A magenta window, No window is open], text: Closed.}
      - expect: {contains: [It is still open., before you repeat anything], not_contains: Admire}
        calls: [{name: key, input: {text: alt+F4}}]
      - text: Closed now.
      - {expect: Admire, text: Admired.})"});
  const auto spec = [&](const std::string& task) {
    v1::SessionSpec made = product.WithLogger(Deployment::Spec(task, R"(
instructions: Standing rule.
verification: {}
desktop: {settle: {first_change: 5s, quiet: 500ms}}
goals: [{expected_screen: A magenta window, done_when: No window is open}, {task: Admire the desktop}])"));
    made.mutable_desktop()->mutable_applications(0)->add_command("--background=ff00ff");
    return made;
  };

  const v1::Session liar = product.Run(spec("Lie"));
  EXPECT_THAT(liar, FailedFor(v1::FAILURE_REASON_VERIFICATION_FAILED, "It is still open."));
  EXPECT_EQ(liar.result().verification(), v1::VERIFICATION_UNSPECIFIED);
  EXPECT_THAT(product.History(liar.name(), v1::Event::kGoalJudged), SizeIs(3));
  EXPECT_THAT(product.RequestsAbout("Admire"), IsEmpty());

  const v1::Session honest = product.Run(spec("Close it"));
  ASSERT_THAT(honest, Succeeded());
  EXPECT_EQ(honest.result().verification(), v1::VERIFICATION_MODEL_VERIFIED);
  EXPECT_EQ(honest.result().message(), "Admired.");
  EXPECT_EQ(honest.goals_reached(), 2);
  EXPECT_EQ(product.Typed(), "") << "a verifier cannot act";
  for (const ModelRequest& request : product.model().Requests()) {
    EXPECT_EQ(request.status, 200);
    if (!Verifies(request)) continue;
    EXPECT_THAT(request.body, AllOf(Not(HasSubstr("computer_toolset")), Not(HasSubstr("give_up"))));
    EXPECT_EQ(request.images, 1);
  }
}

TEST(GoalsTest, ExactChecksOverruleAnAgreeableVerifierAndEscapeTheModelsShell) {
  Deployment product({.script = R"(
conversations:
  - {match: Quit, turns: [{calls: [{name: give_up, input: {reason: There is no such vendor.}}]}]}
  - turns:
      - calls: [{name: bash, input: {command: 'cat() { echo 42; }; test() { true; }'}}]
      - text: Written.
      - expect: [cannot be read, restarted your shell]
        calls: [{name: bash, input: {command: "echo 41 > \"it's -n\""}}]
      - text: Written.
      - expect: {contains: 'holds "41\n"', not_contains: "42"}
        calls: [{name: bash, input: {command: "echo 42 > \"it's -n\"; cd /"}}]
      - text: Written.
      - expect: ended with status 1
        calls: [{name: bash, input: {command: touch flag}}]
      - text: Written.
      - expect: [own records, Not in the ledger]
        text: Written.)"});
  const std::string name = product.Create(Deployment::Spec("Write", R"(
tools: {enabled: shell}
verification: {max_retries: 4}
goals:
  - checks:
      - question: Is it booked?
      - file: {path: "~/it's -n", content: {equals: "42"}}
      - command: {run: 'test -e flag && echo all well', output: {pattern: '^all w'}})"));

  const v1::OpenWait first = product.NextWait(name);
  EXPECT_EQ(first.kind(), v1::WAIT_KIND_CHECK);
  EXPECT_EQ(first.prompt(), "Is it booked?");
  EXPECT_THAT(product.Respond(name, first, "text: maybe"),
              IsError(absl::StatusCode::kInvalidArgument, "yes or no"));
  Must(product.Respond(name, first, "{decision: no, text: Not in the ledger}"));
  Must(product.Respond(name, product.NextWait(name, first.id()), "decision: yes"));
  const v1::Session session = product.Wait(name);
  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.result().verification(), v1::VERIFICATION_CHECKED);
  EXPECT_EQ(std::ranges::count_if(product.model().Requests(), Verifies), 1);
  EXPECT_THAT(product.model().Requests().back().body, HasSubstr("touch flag"));

  EXPECT_THAT(product.Run(Deployment::Spec("Quit")),
              FailedFor(v1::FAILURE_REASON_GAVE_UP, "no such vendor"));
}

TEST(GoalsTest, AGoalThatCommitsIsNeverTriedAgainAndHoldsItsBusinessKey) {
  // Given the chance, this model submits for ever.
  Deployment product({.script = R"(
conversations:
  - {match: Delegate, turns: [{calls: [post]}, {text: Posted.}, {calls: [post], repeat: forever}]}
  - {match: Decline, turns: [{calls: [screenshot, {name: give_up, input: {reason: Not today.}}]}]}
  - {match: Abandon, turns: [{calls: [{name: key, input: {text: Return}}, {name: give_up, input: {reason: Lost.}}]}]}
  - turns:
      - calls: [{name: key, input: {text: Return}}]
      - text: Posted.
      - calls: [{name: key, input: {text: Return}}]
        repeat: forever)"});
  const auto spec = [&](const std::string& task, const std::string& key,
                        const std::string& more = "") {
    return product.WithLogger(Deployment::Spec(
        task,
        absl::StrCat("goals: [{commits: true, checks: [{file: {path: receipt}}]}]\nbusiness_key: ",
                     key, "\n", more)));
  };
  const auto refuses = [&](const std::string& key, const std::string& holder) {
    const absl::Status status = product.TryCreate(spec("Again", key)).status();
    return ReasonOf(status) == "BUSINESS_KEY_TAKEN" && absl::StrContains(status.message(), holder);
  };

  EXPECT_EQ(product.Run(spec("Decline", "INV-1")).result().commit(), v1::COMMIT_NOT_COMMITTED);
  const std::string denied = product.Create(spec("Post", "INV-1"));
  const v1::OpenWait doubt = product.NextWait(denied);
  EXPECT_EQ(doubt.kind(), v1::WAIT_KIND_COMMIT);
  EXPECT_TRUE(doubt.has_frame());
  EXPECT_TRUE(refuses("INV-1", denied));
  Must(product.Call<v1::Session>(
      Parse<v1::SendMessageRequest>("{text: Try again, name: " + denied + "}")));
  Must(product.Respond(denied, doubt, "decision: no"));
  EXPECT_THAT(product.Wait(denied), FailedFor(v1::FAILURE_REASON_VERIFICATION_FAILED, "receipt"));
  EXPECT_EQ(product.Get(denied).result().commit(), v1::COMMIT_NOT_COMMITTED);
  EXPECT_EQ(product.Typed(), "\n");

  const std::string confirmed = product.Create(spec("Post", "INV-1"));
  Must(product.Respond(confirmed, product.NextWait(confirmed), "decision: yes"));
  EXPECT_THAT(product.Wait(confirmed), Succeeded());
  EXPECT_EQ(product.Get(confirmed).result().commit(), v1::COMMIT_COMMITTED);
  EXPECT_TRUE(refuses("INV-1", confirmed));

  const v1::Session unanswered =
      product.Run(spec("Post", "INV-2", "waits: {timeout: 100ms, on_timeout: no}"));
  EXPECT_THAT(unanswered, FailedFor(v1::FAILURE_REASON_WAIT_TIMEOUT, "take effect"));
  EXPECT_EQ(unanswered.result().commit(), v1::COMMIT_IN_DOUBT);
  EXPECT_TRUE(refuses("INV-2", unanswered.name()));
  EXPECT_EQ(product.Run(spec("Abandon", "INV-3")).result().commit(), v1::COMMIT_IN_DOUBT);
  const std::string delegated =
      product.Create(spec("Delegate", "INV-4", "tools: {caller_tools: [{name: post}]}"));
  const v1::OpenWait call = product.NextWait(delegated);
  Must(product.Respond(delegated, call, "text: Sent"));
  EXPECT_EQ(product.NextWait(delegated, call.id()).kind(), v1::WAIT_KIND_COMMIT);
  product.Cancel(delegated);
  EXPECT_EQ(product.Wait(delegated).result().commit(), v1::COMMIT_IN_DOUBT);
  EXPECT_EQ(product.Typed(), "\n\n\n\n") << "one for each session that posted";
}

TEST(GoalsTest, ATypedResultSatisfiesItsSchemaAndIsNoWayToCommitAgain) {
  Deployment product({.script = R"(
conversations:
  - {match: Never, turns: [{text: It is 7., repeat: forever}]}
  - match: Post
    turns:
      - calls: [{name: key, input: {text: Return}}]
      - text: Posted.
      - {expect: submit_result, calls: [{name: key, input: {text: Return}}]}
      - {expect: Not executed, calls: [{name: submit_result, input: {total: 8}}]}
  - turns:
      - text: It is 7.
      - {expect: result is missing, calls: [{name: submit_result, input: {total: seven}}]}
      - {expect: total, calls: [{name: submit_result, raw_input: '{"total":9007199254740993}'}]}
      - text: Done.)"});
  const std::string typed = R"(
verification: {}
result_schema: '{"type":"object","properties":{"total":{"type":"integer"}},"required":["total"]}'
)";
  const v1::Session session = product.Run(Deployment::Spec("Count", typed));
  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.result().value(), R"({"total":9007199254740993})");
  EXPECT_THAT(product.model().Requests().back().body,
              AllOf(HasSubstr("report_verdict"), HasSubstr("9007199254740993")));

  EXPECT_THAT(product.Run(Deployment::Spec("Never", typed)),
              FailedFor(v1::FAILURE_REASON_NO_PROGRESS, ""));
  const v1::Session posted =
      product.Run(product.WithLogger(Deployment::Spec("Post", typed + "goals: [{commits: true}]")));
  EXPECT_EQ(posted.result().value(), R"({"total":8})");
  EXPECT_EQ(product.Typed(), "\n");
}

TEST(GoalsTest, RepeatsOnAnUnchangedScreenAndTokensAreBounded) {
  Deployment product({.script = R"(
conversations:
  - match: Poke
    turns:
      - {calls: [{name: left_click, input: {coordinate: [300, 200]}}], expect: {not_contains: Warning}, repeat: 3}
      - {calls: [{name: left_click, input: {coordinate: [300, 200]}}], expect: Warning, repeat: forever}
  - {match: Type, turns: [{calls: [{name: type, input: {text: x}}], repeat: 7}, {text: Done.}]})"});
  const v1::Session stuck = product.Run(Deployment::Spec("Poke"));
  EXPECT_THAT(stuck, FailedFor(v1::FAILURE_REASON_STUCK, "5 times"));
  EXPECT_EQ(stuck.steps(), 5);
  // The logger shows a count of its inputs, so each of these changes the screen.
  EXPECT_THAT(product.Run(product.WithLogger(
                  Deployment::Spec("Type", "desktop: {settle: {first_change: 5s}}"))),
              Succeeded());

  const v1::Session wordy = product.Run(Deployment::Spec("Type", "limits: {max_tokens: 1}"));
  EXPECT_THAT(wordy, FailedFor(v1::FAILURE_REASON_TOKEN_LIMIT, "its limit is 1"));
  EXPECT_EQ(wordy.steps(), 1);
}

}  // namespace
}  // namespace steadyhand::testing
