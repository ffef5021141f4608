// A person at the controls, and a desktop that is held after a failure.

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<v1::Session> TakeControls(Deployment& product, const std::string& name) {
  return product.Call<v1::Session>(Parse<v1::TakeControlsRequest>("name: " + name));
}

absl::StatusOr<v1::ActResponse> SendInput(Deployment& product, const std::string& name,
                                          const std::string& action, const std::string& id = "") {
  return product.Call<v1::ActResponse>(Parse<v1::SendInputRequest>(
      absl::StrCat("{name: ", name, ", request_id: '", id, "', actions: [", action, "]}")));
}

v1::Session HandBack(Deployment& product, const std::string& name, const std::string& note = "") {
  return Must(product.Call<v1::Session>(
      Parse<v1::ReturnControlsRequest>(absl::StrCat("{name: ", name, ", note: '", note, "'}"))));
}

TEST(ControlsTest, APersonsInputIsTheirsAndMaskedAndTheModelIsToldAndRepeatsNothing) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls: [{name: type, input: {text: a}}, {name: key, input: {text: enter}}]
      - calls: [{name: type, input: {text: b}}]
        faults: [{kind: stall, after_events: 1}]
      - text: Done.)",
                      .config = "policy: {blocked_keys: F1}"});
  const std::string name = product.Create(product.WithLogger(Deployment::Spec(
      "Post", "policy: {blocked_keys: Tab, approvals: {name: Posting, keys: Return}}")));
  product.NextWait(name);
  product.ActAs("ada", "[read, approve]");
  EXPECT_EQ(ReasonOf(SendInput(product, name, "click: {}").status()), "TURN_REJECTED");
  EXPECT_EQ(Must(TakeControls(product, name)).controller(), "ada");
  for (int i = 0; i < 2; ++i) Must(SendInput(product, name, "type_text: {text: marmot}", "once"));
  EXPECT_EQ(Must(SendInput(product, name, "press_keys: {keys: F1}")).results(0).refusal(),
            v1::REFUSAL_ACTION_POLICY_VIOLATION);
  Must(SendInput(product, name, "press_keys: {keys: Tab}"));
  EXPECT_THAT(SendInput(product, name, "shell: {command: id}"),
              IsError(absl::StatusCode::kInvalidArgument, "can only"));

  product.ActAs("bo", "[read, approve]");
  EXPECT_THAT(TakeControls(product, name), IsError(absl::StatusCode::kFailedPrecondition, "ada"));

  HandBack(product, name, "I have posted it");
  ASSERT_TRUE(Eventually([&] { return product.model().Requests().size() == 2; }));
  EXPECT_THAT(product.model().Requests().at(1).body,
              ::testing::AllOf(HasSubstr("A person has taken the controls"),
                               HasSubstr("I have posted it"), HasSubstr("no longer the one")));

  // This interrupts the model's stalled reply.
  EXPECT_EQ(Must(TakeControls(product, name)).state(), v1::SESSION_STATE_WAITING);
  product.KillPlanners();
  ASSERT_TRUE(
      Eventually([&] { return SendInput(product, name, "type_text: {text: '!'}", "late").ok(); }));
  EXPECT_EQ(product.model().Requests().size(), 2);
  HandBack(product, name);
  EXPECT_THAT(product.Wait(name), Succeeded());
  EXPECT_EQ(product.Typed(), "amarmot\t!b");

  const v1::Event typed = product.History(name, v1::Event::kTurnRequested).at(1);
  EXPECT_EQ(typed.actor(), "ada");
  EXPECT_EQ(typed.turn_requested().input().actions(0).type_text().masked_characters(), 6);
  EXPECT_THAT(
      product.Sql(
          "SELECT count(*) FROM (SELECT body FROM events UNION ALL SELECT answer FROM requests) "
          "AS stored WHERE position('marmot' IN body) > 0"),
      ::testing::StartsWith("0"));
}

TEST(ControlsTest, ADirectCallerIsToldBeforeItsInputRunsAndTheControlsTimeOut) {
  Deployment product({});
  const std::string name = product.Create(product.WithLogger(Deployment::Spec("", "mode: direct")));
  const std::string typing = "actions: {type_text: {text: a}}";
  Must(product.Act(name, typing));
  Must(TakeControls(product, name));
  Must(SendInput(product, name, "type_text: {text: p}"));
  HandBack(product, name);
  const v1::ActResponse overtaken = Must(product.Act(name, typing));
  EXPECT_EQ(overtaken.results(0).refusal(), v1::REFUSAL_STALE_SCREEN);
  EXPECT_THAT(overtaken.message(), HasSubstr("A person"));

  EXPECT_EQ(Must(product.Act(name, typing + "\ndone: {}")).message(), "");
  EXPECT_EQ(product.Typed(), "apa");

  const std::string shown = product.Create(Deployment::Spec("", "mode: direct"));
  const auto on = [&](const v1::ActResponse& seen) {
    const std::string& digest = seen.results().rbegin()->frame().image().sha256();
    return Must(product.Act(shown, absl::StrCat(typing, "\nframe_sha256: '", digest, "'")))
        .results(0);
  };
  const v1::ActResponse before = Must(product.Act(
      shown, "actions: [{launch: {command: [xterm, -e, cat]}}, {wait: {duration: 2s}}]"));
  Must(TakeControls(product, shown));
  Must(SendInput(product, shown, "{type_text: {text: posted}}, {press_keys: {keys: enter}}"));
  HandBack(product, shown);
  const v1::ActResponse after =
      Must(product.Act(shown, "actions: [{wait: {duration: 2s}}, {screenshot: {}}]"));
  EXPECT_EQ(on(before).refusal(), v1::REFUSAL_STALE_SCREEN);
  EXPECT_EQ(on(after).outcome(), v1::OUTCOME_DONE);
  product.Cancel(shown);

  const std::string left =
      product.Create(Deployment::Spec("", "{mode: direct, waits: {timeout: 100ms}}"));
  Must(product.Act(left, "actions: {screenshot: {}}"));
  Must(TakeControls(product, left));
  EXPECT_THAT(product.Wait(left),
              FailedFor(v1::FAILURE_REASON_WAIT_TIMEOUT, "hand the controls back"));

  const std::string own = product.Create(Deployment::Spec(
      "",
      "{mode: direct, policy: {approvals: {name: Two, keys: Return, exclude_requester: true}}}"));
  EXPECT_THAT(TakeControls(product, own), IsError(absl::StatusCode::kPermissionDenied, "creator"));
  product.ActAs("ada", "[run, read, approve]");
  EXPECT_THAT(product.Act(own, typing), IsError(absl::StatusCode::kPermissionDenied, "creator"));
}

TEST(ControlsTest, TheyChangeHandsBetweenBatchesAndACallersToolRunsOnlyIfItWasAsked) {
  // The controls must be asked for while this is typed.
  const std::string long_text(150, 'a');
  Deployment product({.script = absl::StrCat(R"(
conversations:
  - turns:
      - calls: [{name: type, input: {text: )",
                                             long_text, R"(}}, post]
      - {expect: no longer the one, calls: [post, {name: give_up, input: {reason: Stale}}]}
      - {expect: [Posted as 7, no longer the one], text: Done.})")});
  const std::string name = product.Create(
      product.WithLogger(Deployment::Spec("Post", "tools: {caller_tools: {name: post}}"), 20));
  ASSERT_TRUE(Eventually([&] { return !product.Typed().empty(); }));
  Must(TakeControls(product, name));
  EXPECT_EQ(product.History(name, v1::Event::kBatchFinished).size(),
            product.History(name, v1::Event::kBatchStarted).size());
  Must(SendInput(product, name, "{key_up: {keys: shift}}, {type_text: {text: '1'}}"));
  HandBack(product, name);
  const v1::OpenWait call = product.NextWait(name);
  Must(TakeControls(product, name));
  Must(SendInput(product, name, "type_text: {text: '2'}"));
  HandBack(product, name);
  Must(product.Respond(name, call, "text: Posted as 7"));
  EXPECT_THAT(product.Wait(name), Succeeded());
}

TEST(ControlsTest, AFailedSessionsDesktopIsHeldUntilAResponseACancelOrItsTime) {
  Deployment product(
      {.script =
           "conversations: [{turns: [{calls: [{name: give_up, input: {reason: Locked}}]}]}]"});
  const auto held_for = [&](const std::string& time) {
    v1::SessionSpec spec = product.WithLogger(Deployment::Spec("Try"));
    spec.mutable_desktop()->MergeFrom(Parse<v1::DesktopSettings>("hold_after_failure: " + time));
    return product.Create(spec);
  };
  const auto gave_up = FailedFor(v1::FAILURE_REASON_GAVE_UP, "Locked");
  const std::string name = held_for("1h");
  const v1::OpenWait wait = product.NextWait(name);
  EXPECT_EQ(wait.kind(), v1::WAIT_KIND_HELD);
  EXPECT_THAT(wait.prompt(), HasSubstr("Locked"));
  Must(TakeControls(product, name));
  Must(SendInput(product, name, "type_text: {text: look}"));
  Must(product.Respond(name, wait, "{}"));
  EXPECT_THAT(product.Wait(name), gave_up);
  EXPECT_EQ(product.Typed(), "look");

  const std::string cancelled = held_for("1h");
  product.NextWait(cancelled);
  product.Cancel(cancelled);
  EXPECT_THAT(product.Wait(cancelled), gave_up);
  EXPECT_THAT(product.Wait(held_for("50ms")), gave_up);
  EXPECT_EQ(product.model().Requests().size(), 3);
}

}  // namespace
}  // namespace steadyhand::testing
