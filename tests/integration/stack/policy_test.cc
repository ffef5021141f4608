// The policy and the stale-screen guard, from a model's reply to what an application receives.

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(GuardsTest, AForbiddenTurnRunsNothingAndThreeInARowWaitForAPerson) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - calls: [{name: type, input: {text: a}}, {name: key, input: {text: W+Control_R}}]
      - expect: [Not executed, Action 2 of 2, ctrl+w]
        calls: [{name: left_click, input: {coordinate: [300, 200], text: win+q}}]
      - {expect: cmd+q, calls: [{name: type, input: {text: "b\n"}}]}
      - {expect: [enter, Type only], calls: [{name: type, input: {text: c}}]}
      - text: Done.)",
                      .config = "policy: {block_closing_windows: true}"});
  // The caller's policy adds a rule, and tries to lift the operator's.
  const v1::SessionSpec spec = product.WithLogger(
      Deployment::Spec("Close it",
                       "policy: {block_closing_windows: false, blocked_keys: [enter], "
                       "allowed_actions: [press_keys, click, type_text]}"));
  const std::string name = product.Create(spec);
  const v1::OpenWait wait = product.NextWait(name);
  EXPECT_EQ(wait.kind(), v1::WAIT_KIND_BLOCKED);
  const std::vector<v1::Event> refusals = product.History(name, v1::Event::kBatchRefused);
  ASSERT_EQ(refusals.size(), 3);
  EXPECT_EQ(refusals[0].batch_refused().refusal(), v1::REFUSAL_ACTION_POLICY_VIOLATION);
  EXPECT_THAT(refusals[0].batch_refused().message(), HasSubstr("ctrl+w"));
  EXPECT_EQ(product.model().Requests().size(), 3);

  Must(product.Respond(name, wait, "{decision: yes, text: Type only.}"));
  EXPECT_THAT(product.Wait(name), Succeeded());
  EXPECT_THAT(product.Inputs(), ElementsAre("key-down c - \"c\"", "key-up c"));

  const std::string second = product.Create(spec);
  Must(product.Respond(second, product.NextWait(second), "decision: no"));
  EXPECT_THAT(product.Wait(second),
              FailedFor(v1::FAILURE_REASON_ACTION_POLICY_VIOLATION, "in a row"));
}

// A session whose screen a test changes while the session waits.
class InterruptedSession {
 public:
  InterruptedSession(Deployment& product, const std::string& task, const std::string& yaml)
      : product_(product) {
    v1::SessionSpec spec = product.WithLogger(Deployment::Spec(task, yaml));
    const std::filesystem::path logger = spec.desktop().applications(0).command(0);
    dialogs_ = logger.parent_path() / task;
    v1::Launch& opener = *spec.mutable_desktop()->add_applications();
    opener.mutable_window_timeout()->set_seconds(0);
    opener.add_command("sh");
    opener.add_command("-c");
    opener.add_command(
        R"(for n in 1 2 3; do until [ -e "$1$n" ]; do sleep 0.02; done; )"
        R"("$0" --log "$1$n.log" --background ff800$n --geometry $(cat "$1$n") & done; wait)");
    opener.add_command(logger);
    opener.add_command(dialogs_);
    name_ = product.Create(spec);
  }

  const std::string& name() const { return name_; }
  const v1::OpenWait& NextWait() { return wait_ = product_.NextWait(name_, wait_.id()); }
  void Respond(const std::string& response) { Must(product_.Respond(name_, wait_, response)); }

  void OpenDialog(const std::string& geometry) {
    Must(WriteFile(absl::StrCat(dialogs_, ++opened_), geometry));
    ASSERT_TRUE(Eventually([&] { return DialogInputs() == "ready\n"; }));
  }

  // What the newest dialog has received.
  std::string DialogInputs() const {
    return ReadFile(absl::StrCat(dialogs_, opened_, ".log")).value_or("");
  }

  int StaleRefusals() {
    int count = 0;
    for (const v1::Event& event : product_.History(name_, v1::Event::kBatchFinished)) {
      for (const v1::ActionResult& result : event.batch_finished().results())
        count += result.refusal() == v1::REFUSAL_STALE_SCREEN ? 1 : 0;
    }
    return count;
  }

 private:
  Deployment& product_;
  std::string name_;
  std::string dialogs_;
  int opened_ = 0;
  v1::OpenWait wait_;
};

TEST(GuardsTest, ADialogStopsAClickThatWasChosenOrApprovedBeforeItOpened) {
  Deployment product({.script = R"(
conversations:
  - match: Chosen
    turns:
      - calls: [{name: ask_question, input: {question: Ready}}]
      - calls: [{name: left_click, input: {coordinate: [300, 200]}}, {name: type, input: {text: a}}]
      - expect: [The screen has changed, No input was sent]
        calls: [{name: left_click, input: {coordinate: {find: {color: "#ff8001", tolerance: 0}}}}]
      - {expect: {not_contains: has changed}, text: Done.}
  - match: Approved
    turns:
      - calls: [{name: key, input: {text: enter}}]
      - {expect: was approved, text: Done.}
  - match: Restless
    turns:
      - repeat: 3
        calls:
          - {name: ask_question, input: {question: Ready}}
          - {name: bash, input: {command: "true"}}
          - {name: left_click, input: {coordinate: [300, 200]}})"});
  InterruptedSession chosen(product, "Chosen", "waits: {allow_questions: true}");
  chosen.NextWait();
  chosen.OpenDialog("201x101+250+180");
  chosen.Respond("text: Now.");
  EXPECT_THAT(product.Wait(chosen.name()), Succeeded());
  EXPECT_EQ(chosen.StaleRefusals(), 1);
  EXPECT_THAT(chosen.DialogInputs(), HasSubstr("button-down 1 350 230"));
  EXPECT_THAT(chosen.DialogInputs(), ::testing::Not(HasSubstr("300 200")));

  InterruptedSession approved(product, "Approved",
                              "policy: {approvals: [{name: Pay, keys: enter}]}");
  EXPECT_EQ(approved.NextWait().kind(), v1::WAIT_KIND_APPROVAL);
  approved.OpenDialog("100x50+500+400");
  approved.Respond("decision: yes");
  EXPECT_THAT(product.Wait(approved.name()), Succeeded());
  EXPECT_EQ(approved.StaleRefusals(), 1);
  EXPECT_EQ(approved.DialogInputs(), "ready\n");

  InterruptedSession restless(
      product, "Restless", "{waits: {allow_questions: true}, tools: {enabled: [computer, shell]}}");
  for (int i = 0; i < 3; ++i) {
    ASSERT_EQ(restless.NextWait().kind(), v1::WAIT_KIND_QUESTION);
    restless.OpenDialog("200x100+250+180");
    restless.Respond("text: Now.");
  }
  EXPECT_EQ(restless.NextWait().kind(), v1::WAIT_KIND_BLOCKED);
  restless.Respond("decision: no");
  EXPECT_THAT(product.Wait(restless.name()),
              FailedFor(v1::FAILURE_REASON_STALE_SCREEN, "in a row"));
  EXPECT_THAT(product.Inputs("button"), IsEmpty());
  EXPECT_THAT(product.Inputs("key"), IsEmpty());
}

}  // namespace
}  // namespace steadyhand::testing
