// Direct sessions: a caller's own actions, under the same policy, record and at-most-once rule.

#include <future>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::HasSubstr;

TEST(DirectTest, ActsOnceNeedsNoModelAndIsGradedByItsChecks) {
  Deployment product({.planners = 2, .has_model_key = false});
  const std::string name = product.Create(product.WithLogger(
      Deployment::Spec("", "{mode: direct, tools: {enabled: [computer, shell]}}"), 20));
  const std::string typing = "{request_id: one, note: Why, actions: [{type_text: {text: abc}}]}";
  auto twin = std::async(std::launch::async, [&] { return product.Act(name, typing, 1); });
  const v1::ActResponse typed = Must(product.Act(name, typing));
  EXPECT_EQ(Must(twin.get()).SerializeAsString(), typed.SerializeAsString());
  EXPECT_EQ(typed.results(0).outcome(), v1::OUTCOME_DONE);
  EXPECT_EQ(Sha256Hex(typed.image()), typed.results(0).frame().image().sha256());
  EXPECT_EQ(ReasonOf(product.Act(name, "{request_id: one, done: {}}").status()),
            "REQUEST_ID_REUSED");

  const std::string slow(50, 'x');
  const std::string slowly =
      absl::StrCat("{request_id: two, actions: {type_text: {text: ", slow, "}}}");
  auto cut_off = std::async(std::launch::async, [&] { return product.Act(name, slowly); });
  ASSERT_TRUE(Eventually([&] { return product.Typed().size() > 3; }));
  product.KillPlanners();
  cut_off.wait();
  ASSERT_TRUE(Eventually([&] { return product.Act(name, slowly, 1).ok(); }));
  EXPECT_EQ(product.Typed(), "abc" + slow);

  const std::string done =
      "done: {summary: Filed., checks: {file: {path: out, content: {equals: hi}}}}";
  const v1::ActResponse early = Must(product.Act(name, done, 1));
  EXPECT_FALSE(early.grade().reached());
  EXPECT_THAT(early.message(), HasSubstr("restarted your shell"));
  EXPECT_EQ(early.state(), v1::SESSION_STATE_RUNNING);
  const v1::ActResponse halted = Must(product.Act(name,
                                                  "actions: [{click: {target: {point: {x: 9999, y: "
                                                  "0}}}}, {shell: {command: 'echo hi >out'}}]\n" +
                                                      done,
                                                  1));
  EXPECT_EQ(halted.results(0).outcome(), v1::OUTCOME_REFUSED);
  EXPECT_EQ(halted.results(1).outcome(), v1::OUTCOME_SKIPPED);
  EXPECT_FALSE(halted.has_grade());
  const std::string last = "request_id: end\nactions: {shell: {command: 'echo hi >out'}}\n" + done;
  const v1::ActResponse graded = Must(product.Act(name, last, 1));
  EXPECT_EQ(graded.state(), v1::SESSION_STATE_SUCCEEDED);
  EXPECT_EQ(graded.result().verification(), v1::VERIFICATION_CHECKED);
  EXPECT_EQ(graded.result().message(), "Filed.");
  EXPECT_EQ(Must(product.Act(name, last, 1)).SerializeAsString(), graded.SerializeAsString());
  EXPECT_EQ(ReasonOf(product.Act(name, done, 1).status()), "SESSION_ENDED");
  EXPECT_EQ(product.History(name, v1::Event::kTurnRequested).at(0).turn_requested().act().note(),
            "Why");
  EXPECT_TRUE(product.model().Requests().empty());
}

TEST(DirectTest, PolicyApprovalsAndSecretsHoldAndBadCallsDoNothing) {
  Deployment product({.config = R"(
policy: {blocked_keys: Escape, urls: {block: shop}, approvals: {name: Posting, keys: Return}})"});
  const std::string name = product.Create(product.WithLogger(Deployment::Spec("", R"(
mode: direct
secrets: [{name: pin, value: tulip}, {name: site, value: "https://shop.example/"}])")));
  const v1::ActResponse refused =
      Must(product.Act(name, "actions: [{type_text: {text: a}}, {press_keys: {keys: esc}}]"));
  EXPECT_EQ(refused.results(0).refusal(), v1::REFUSAL_ACTION_POLICY_VIOLATION);
  EXPECT_EQ(refused.results(1).outcome(), v1::OUTCOME_SKIPPED);
  for (const auto& [request, cause] : std::map<std::string, std::string>{
           {"note: Nothing", "give actions"},
           {"actions: [{}]", "actions[0] is empty"},
           {"actions: {shell: {command: id}}", "TOOL_SHELL"},
           {"actions: {type_text: {text: '{{secret:other}}'}}", "other"},
           {"done: {checks: {command: {run: id}}}", "TOOL_SHELL"},
           {"done: {checks: [{}]}", "done.checks[0]"}}) {
    EXPECT_THAT(product.Act(name, request), IsError(absl::StatusCode::kInvalidArgument, cause));
  }
  EXPECT_EQ(
      Must(product.Act(name, "actions: {type_text: {masked_characters: 3}}")).results(0).outcome(),
      v1::OUTCOME_REFUSED);

  EXPECT_EQ(
      Must(product.Act(name,
                       "{request_id: tulip-1, actions: {type_text: {text: '{{secret:site}}'}}}"))
          .results(0)
          .refusal(),
      v1::REFUSAL_ACTION_POLICY_VIOLATION);

  int64_t wait_id = 0;
  for (const char* decision : {"{decision: no, text: Not yet}", "decision: yes"}) {
    auto answer = std::async(std::launch::async, [&] {
      return product.Act(name,
                         "actions: [{type_text: {text: tulip}}, {press_keys: {keys: enter}}]");
    });
    const v1::OpenWait wait = product.NextWait(name, wait_id);
    Must(product.Respond(name, wait, decision));
    const v1::ActionResult pressed = Must(answer.get()).results(1);
    EXPECT_EQ(pressed.outcome(), wait_id == 0 ? v1::OUTCOME_REFUSED : v1::OUTCOME_DONE);
    EXPECT_THAT(pressed.message(), HasSubstr(wait_id == 0 ? "Not yet" : ""));
    wait_id = wait.id();
  }
  EXPECT_EQ(product.Typed(), "tuliptulip\n");
  for (const v1::Event& event : product.History(name)) {
    if (absl::StrContains(event.SerializeAsString(), "tulip-1")) continue;
    EXPECT_THAT(event.SerializeAsString(), ::testing::Not(HasSubstr("tulip")));
  }
  EXPECT_EQ(Must(product.Act(name, "done: {}")).result().verification(),
            v1::VERIFICATION_UNVERIFIED);
}

TEST(DirectTest, ACallThatWaitsDoesNotKeepALostDesktopsSessionAlive) {
  Deployment product({.timers = "claim: 1s, executor_patience: 2s"});
  const std::string name = product.Create(Deployment::Spec("", "mode: direct"));
  Must(product.Act(name, "actions: {click: {}}"));
  // The new executor has another port, so nothing answers for the old one.
  product.Restart();
  const v1::ActResponse lost = Must(product.Act(name, "actions: {click: {}}"));
  EXPECT_EQ(lost.result().failure_reason(), v1::FAILURE_REASON_DESKTOP_LOST);
  EXPECT_EQ(lost.results(0).outcome(), v1::OUTCOME_SKIPPED);
}

TEST(DirectTest, AnIdleSessionFreesItsDesktopForOneWhoseCallWaitsInTheQueue) {
  Deployment product({});
  const std::string idle =
      product.Create(Deployment::Spec("", "{mode: direct, limits: {max_idle: 500ms}}"));
  const std::string next = product.Create(
      Deployment::Spec("", "{mode: direct, tools: {enabled: editor}, limits: {max_steps: 1}}"));
  const v1::BlobRef upload = Must(product.Upload("ledger"));
  const auto put = [&](int64_t size) {
    return product.Act(
        next, absl::StrCat("actions: [{put_file: {path: a, content: {sha256: ", upload.sha256(),
                           ", size_bytes: ", size, "}}}, {get_file: {path: a}}]"));
  };
  EXPECT_EQ(ReasonOf(put(5).status()), "BLOB_NOT_FOUND");
  EXPECT_EQ(product.Blob(Must(put(6)).results(1).file()), "ledger");
  EXPECT_THAT(product.Wait(idle), FailedFor(v1::FAILURE_REASON_IDLE, "500ms"));
  const v1::ActResponse beyond = Must(put(6));
  EXPECT_EQ(beyond.result().failure_reason(), v1::FAILURE_REASON_STEP_LIMIT);
  EXPECT_EQ(beyond.results(0).outcome(), v1::OUTCOME_SKIPPED);

  EXPECT_THAT(product.TryCreate(Deployment::Spec("", "{mode: direct, instructions: Hurry}")),
              IsError(absl::StatusCode::kInvalidArgument, "no model"));
  EXPECT_EQ(ReasonOf(product.Act(product.Create(Deployment::Spec("Rest")), "done: {}").status()),
            "WRONG_MODE");
}

}  // namespace
}  // namespace steadyhand::testing
