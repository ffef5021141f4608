// People and callers in the loop: approvals, questions, tools, messages and follow-ups.

#include <future>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::SizeIs;

constexpr const char* kSubmitScript = R"(
conversations:
  - turns:
      - calls: [{name: type, input: {text: a}}, {name: key, input: {text: enter}}, {name: type, input: {text: b}}]
      - calls: [{name: key, input: {text: enter}}, {name: type, input: {text: c}}]
      - {expect: [approval was refused, earlier computer action], text: Done.})";
constexpr const char* kApproveReturn = "policy: {approvals: [{name: Submitting, keys: Return}]}\n";

TEST(WaitsTest, AnApprovalGivenAfterEveryPlannerHasRestartedIsHonouredOnce) {
  Deployment product({.script = kSubmitScript, .planners = 2});
  const std::string name =
      product.Create(product.WithLogger(Deployment::Spec("Submit", kApproveReturn)));
  const v1::OpenWait wait = product.NextWait(name);
  EXPECT_EQ(wait.kind(), v1::WAIT_KIND_APPROVAL);
  EXPECT_THAT(wait.prompt(), ::testing::HasSubstr("Submitting"));
  EXPECT_TRUE(wait.actions(0).has_press_keys());
  EXPECT_FALSE(product.Blob(wait.frame().image()).empty());
  EXPECT_EQ(product.Get(name).state(), v1::SESSION_STATE_WAITING);
  EXPECT_EQ(product.Typed(), "a");

  product.KillPlanners();
  const auto approve = [&](const std::string& id, int planner) {
    absl::Status status;
    Eventually([&] {
      status = product.Respond(name, wait, "decision: yes", id, planner).status();
      return !IsTransient(status);
    });
    return status;
  };
  auto rival = std::async(std::launch::async, approve, "yes-1", 1);
  const std::vector<absl::Status> tries = {approve("yes-0", 0), rival.get()};
  ASSERT_NE(tries[0].ok(), tries[1].ok()) << tries[0] << tries[1];
  const int winner = tries[0].ok() ? 0 : 1;
  EXPECT_EQ(ReasonOf(tries[1 - winner]), "WAIT_CLOSED");

  const v1::OpenWait second = product.NextWait(name, wait.id());
  EXPECT_TRUE(approve(absl::StrCat("yes-", winner), 0).ok()) << "a repeat gets the first answer";
  EXPECT_EQ(ReasonOf(approve("yes-2", 0)), "WAIT_CLOSED");
  Must(product.Respond(name, second, "decision: no"));
  EXPECT_THAT(product.Wait(name), Succeeded());
  EXPECT_EQ(product.Typed(), "a\nb");
  const std::vector<v1::Event> ends = product.History(name, v1::Event::kWaitEnded);
  ASSERT_THAT(ends, SizeIs(2));
  EXPECT_EQ(ends[0].actor(), product.Get(name).creator());
  EXPECT_GT(ends[0].epoch(), product.History(name, v1::Event::kWaitStarted)[0].epoch());
}

TEST(WaitsTest, AnOperatorsApprovalNeedsTheRoleAndCanExcludeTheRequester) {
  Deployment product(
      {.script = kSubmitScript,
       .config =
           "policy: {approvals: [{name: Four eyes, keys: Return, exclude_requester: true}]}"});
  product.ActAs("clerk", "[run, read, approve]");
  const std::string name = product.Create(product.WithLogger(Deployment::Spec("Submit")));
  const v1::OpenWait wait = product.NextWait(name);
  constexpr auto kDenied = absl::StatusCode::kPermissionDenied;
  EXPECT_THAT(product.Respond(name, wait, "decision: yes"), IsError(kDenied, "creator"));
  product.ActAs("colleague", "[run, read]");
  EXPECT_THAT(product.Respond(name, wait, "decision: yes"), IsError(kDenied, "approve"));
  EXPECT_EQ(product.Typed(), "a");

  product.ActAs("controller", "[read, approve]");
  Must(product.Respond(name, wait, "decision: yes"));
  product.NextWait(name, wait.id());
  EXPECT_EQ(product.Typed(), "a\nb");
  EXPECT_EQ(product.History(name, v1::Event::kWaitEnded).at(0).actor(), "controller");
}

TEST(WaitsTest, AWaitTimesOutAsConfiguredAndWithinTheSessionsLifetime) {
  Deployment product({.script = kSubmitScript});
  const auto spec = [&](const std::string& yaml) {
    return product.WithLogger(Deployment::Spec("Submit", kApproveReturn + yaml));
  };
  EXPECT_THAT(product.Run(spec("waits: {timeout: 50ms}")),
              FailedFor(v1::FAILURE_REASON_WAIT_TIMEOUT, "Submitting"));
  EXPECT_THAT(product.Run(spec("waits: {timeout: 50ms, on_timeout: no}")), Succeeded());
  EXPECT_EQ(product.Typed(), "aa");

  const std::string name = product.Create(spec("limits: {max_duration: 10m, max_lifetime: 40m}"));
  const v1::OpenWait wait = product.NextWait(name);
  EXPECT_EQ(FromProto(wait.expire_time()) - FromProto(product.Get(name).start_time()),
            absl::Minutes(40));
  product.Cancel(name);
  const v1::Session cancelled = product.Wait(name);
  EXPECT_EQ(cancelled.state(), v1::SESSION_STATE_CANCELLED);
  EXPECT_TRUE(cancelled.waits().empty());
  EXPECT_EQ(ReasonOf(product.Respond(name, wait, "decision: yes").status()), "WAIT_CLOSED");
}

TEST(WaitsTest, QuestionsToolsMessagesAndFollowUpsReachTheModelInOrder) {
  Deployment product({.script = R"(
conversations:
  - turns:
      - {text: Thinking., faults: [{kind: stall, after_events: 1}], expect: Book it,
         calls: [{name: look_up, input: {vendor: 7}}]}
      - expect: vendor
        calls:
          - {name: type, input: {text: a}}
          - {name: look_up, input: {vendor: Acme}}
          - {name: ask_question, input: {question: "Which account?"}}
          - {name: type, input: {text: b}}
      - {expect: [V-12, "4000"], text: Booked.}
      - {expect: Print it, calls: [{name: look_up, input: {vendor: None}}, {name: type, input: {text: c}}]}
      - {expect: [No such vendor, Not executed], text: Printed.})"});
  const std::string name = product.Create(product.WithLogger(Deployment::Spec("Book it", R"(
waits: {allow_questions: true, keep_open: true}
tools:
  caller_tools:
    - name: look_up
      input_schema: '{"type":"object","properties":{"vendor":{"type":"string"}}}')")));
  const auto send = [&] {
    return product.Call<v1::Session>(
        Parse<v1::SendMessageRequest>("{text: Use euros., name: " + name + "}"));
  };
  ASSERT_TRUE(Eventually([&] { return !product.model().Requests().empty(); }));
  Must(send());

  const v1::OpenWait tool = product.NextWait(name);
  EXPECT_THAT(product.model().Requests().at(1).body, ::testing::HasSubstr("Use euros."));
  EXPECT_EQ(tool.tool_call().input(), R"({"vendor":"Acme"})");
  EXPECT_EQ(product.Typed(), "a");
  Must(product.Respond(name, tool, "text: V-12"));
  const v1::OpenWait question = product.NextWait(name, tool.id());
  EXPECT_EQ(question.prompt(), "Which account?");
  Must(product.Respond(name, question, "text: '4000'"));

  const v1::OpenWait open = product.NextWait(name, question.id());
  EXPECT_EQ(open.kind(), v1::WAIT_KIND_FOLLOW_UP);
  EXPECT_EQ(open.prompt(), "Booked.");
  EXPECT_THAT(product.Respond(name, open, "text: Print it"),
              IsError(absl::StatusCode::kInvalidArgument, "further goals"));
  Must(product.Respond(name, open, "goals: [{task: Print it}]"));
  const v1::OpenWait failing = product.NextWait(name, open.id());
  Must(product.Respond(name, failing, "{decision: no, text: No such vendor}"));
  Must(product.Respond(name, product.NextWait(name, failing.id()), "decision: no"));

  const v1::Session session = product.Wait(name);
  ASSERT_THAT(session, Succeeded());
  EXPECT_EQ(session.goals_reached(), 2);
  EXPECT_EQ(product.Typed(), "ab");
  EXPECT_EQ(ReasonOf(send().status()), "SESSION_ENDED");
}

}  // namespace
}  // namespace steadyhand::testing
