// Orders of events that a running stack meets too seldom to be tested there.

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>

#include "services/lib/session/time.h"
#include "services/planner/loop/next.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

class LoopTest : public ::testing::Test {
 protected:
  void Begin(const std::string& spec) {
    Add(absl::StrCat(
        "session_created { spec { ", spec,
        " limits { max_steps: 10000  max_cost_micros: 1 max_duration { seconds: 60 }"
        " max_idle { seconds: 60 } }"
        " waits { timeout { seconds: 3600 } } verification { disabled: true max_retries: 0 } } }"));
    Add("desktop_leased {}");
  }

  void Add(v1::Event event) {
    event.set_sequence(state_.session.last_sequence() + 1);
    *event.mutable_time() = ToProto(now_);
    if (event.has_turn_answered()) answer_ = event.turn_answered().act();
    if (event.has_conversation_started()) told_.clear();
    if (event.has_message_added()) told_ += event.DebugString();
    Apply(state_, event);
  }

  void Add(const std::string& text) {
    v1::Event event;
    ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &event)) << text;
    Add(std::move(event));
  }

  // Takes every step that needs neither a model nor a person. Each action is done.
  Step Advance() {
    for (int steps_taken = 0; steps_taken < 100; ++steps_taken) {
      Step step = Next(state_, model_, now_);
      if (const auto* record = std::get_if<steps::Record>(&step)) {
        Add(record->event);
      } else if (const auto* start = std::get_if<steps::Start>(&step)) {
        Add(start->event);
      } else if (std::holds_alternative<steps::Execute>(step)) {
        v1::Event event;
        for (int i = 0; i < BatchInFlight(state_)->running->action_count(); ++i) {
          event.mutable_batch_finished()->add_results()->set_outcome(v1::OUTCOME_DONE);
        }
        Add(std::move(event));
      } else {
        return step;
      }
    }
    throw std::runtime_error("the loop does not come to rest");
  }

  void SayDone() {
    ASSERT_TRUE(std::holds_alternative<steps::Decide>(Advance()));
    Add(absl::StrCat("model_replied { content {} stop_reason: STOP_REASON_END_TURN conversation: ",
                     state_.conversations, " }"));
  }

  void LetAPersonClick() {
    Add("controls_changed { request_id: 'take' controller: 'ada' }");
    Add("actor: 'ada' turn_requested { request_id: 'click' input { actions { click {} } } }");
    Advance();
    Add("controls_changed { request_id: 'back' }");
  }

  // Has the model run `count` commands, one a turn. Stops early at a call for a summary.
  void Work(int count) {
    for (int i = 0; i < count && !std::get<steps::Decide>(Advance()).summarizes; ++i) {
      Add(absl::StrCat(
          "model_replied { content {} stop_reason: STOP_REASON_TOOL_USE conversation: ",
          state_.conversations, R"( tool_calls { name: 'bash' input: '{"command": "post )", i,
          R"("}' } })"));
    }
  }

  void FailCall(const std::string& fields) {
    ASSERT_TRUE(std::holds_alternative<steps::Decide>(Advance()));
    Add(absl::StrCat("model_call_failed { conversation: ", state_.conversations, " ", fields,
                     " }"));
  }

  // All that the model's conversation holds.
  std::string Told() {
    Advance();
    return told_;
  }

  v1::SessionResult Result() { return std::get<steps::Finish>(Advance()).ending.result(); }

  ModelFacts model_{*TableWith("[]")->Find("claude-sonnet-5-6")};
  State state_;
  std::string told_;
  v1::ActResponse answer_;
  absl::Time now_ = absl::UnixEpoch();
};

constexpr const char* kAsksTheCaller = "goals { task: 'Go' checks { question: 'Is it?' } }";

TEST_F(LoopTest, WaitingUsesUpNoDurationEvenIfTheDesktopIsLostMeanwhile) {
  Begin(kAsksTheCaller);
  SayDone();
  ASSERT_TRUE(std::holds_alternative<steps::Await>(Advance()));
  now_ += absl::Minutes(40);
  Add("desktop_lost {}");
  EXPECT_TRUE(std::holds_alternative<steps::Lease>(Advance()));
  now_ += absl::Minutes(1);
  EXPECT_EQ(Result().failure_reason(), v1::FAILURE_REASON_DEADLINE_EXCEEDED);
}

TEST_F(LoopTest, ALostDesktopUndoesNoEnding) {
  Begin(kAsksTheCaller);
  SayDone();
  Advance();
  Add("wait_ended {}");
  Add("desktop_lost {}");
  EXPECT_EQ(Result().failure_reason(), v1::FAILURE_REASON_WAIT_TIMEOUT);
}

TEST_F(LoopTest, OutputsThatWentWithTheirDesktopAreMissing) {
  Begin("goals { task: 'Go' } outputs { path: 'report' }");
  SayDone();
  Add("goal_judged { goal: 1 reached: true }");
  Add("desktop_lost {}");
  Add("desktop_leased {}");
  EXPECT_EQ(Result().failure_reason(), v1::FAILURE_REASON_OUTPUT_MISSING);
}

TEST_F(LoopTest, AMessageDoesNotSetAsideTheCallersNo) {
  Begin(kAsksTheCaller);
  SayDone();
  Advance();
  Add("message_received { text: 'Hurry.' }");
  Add("wait_ended { response { decision: DECISION_NO text: 'Not booked.' } }");
  EXPECT_THAT(Result().message(), ::testing::HasSubstr("Not booked."));
}

TEST_F(LoopTest, ANewConversationHearsTheCallersMessagesAgain) {
  Begin("goals { task: 'Go' }");
  Add("message_received { text: 'Use euros.' }");
  Advance();
  Add("desktop_lost {}");
  Add("desktop_leased {}");
  EXPECT_THAT(Told(), ::testing::HasSubstr("Use euros."));
}

TEST_F(LoopTest, AMessageAboutAGoalThatIsReachedIsNotRepeated) {
  Begin("goals { task: 'One' } goals { task: 'Two' }");
  Add("message_received { text: 'Click Post.' }");
  SayDone();
  Advance();
  Add("desktop_lost {}");
  Add("desktop_leased {}");
  EXPECT_THAT(Told(), ::testing::Not(::testing::HasSubstr("Click Post.")));
}

TEST_F(LoopTest, ACallersBareWordDoesNotOutlastAPersonsInput) {
  Begin("mode: MODE_DIRECT goals { task: 'Go' }");
  Add("controls_changed { request_id: 'take' controller: 'ada' }");
  Add("turn_requested { request_id: 'claim' act { done {} } }");
  LetAPersonClick();
  Advance();
  EXPECT_TRUE(state_.turns.callers.empty());
  EXPECT_EQ(state_.progress.reached, 0);
}

TEST_F(LoopTest, ACallThatWaitedOutAPersonDoesNotUseUpTheWarning) {
  Begin("mode: MODE_DIRECT goals { task: 'Go' }");
  Add("controls_changed { request_id: 'take' controller: 'ada' }");
  Add("turn_requested { request_id: 'abandoned' act { actions { click {} } } }");
  LetAPersonClick();
  Advance();
  for (const auto outcome : {v1::OUTCOME_REFUSED, v1::OUTCOME_DONE}) {
    Add("turn_requested { request_id: 'next' act { actions { click {} } } }");
    Advance();
    EXPECT_EQ(answer_.results().at(0).outcome(), outcome);
    EXPECT_EQ(answer_.message().empty(), outcome == v1::OUTCOME_DONE);
  }
}

TEST_F(LoopTest, APersonsInputBeforeTheCommittingGoalLeavesTheCommitInDoubt) {
  Begin("goals { task: 'Fill in' } goals { task: 'Post' commits: true }");
  Advance();
  EXPECT_EQ(state_.progress.CommitState(), v1::COMMIT_NOT_COMMITTED);
  LetAPersonClick();
  EXPECT_EQ(state_.progress.CommitState(), v1::COMMIT_IN_DOUBT);
}

TEST_F(LoopTest, AQuestionThatWasPutBeforeAPersonsInputIsPutAgain) {
  Begin("goals { task: 'Go' checks { question: 'First?' } checks { question: 'Second?' } }");
  SayDone();
  Advance();
  Add("wait_ended { response { decision: DECISION_YES } }");
  Advance();
  LetAPersonClick();
  Add("wait_ended { response { decision: DECISION_YES } }");
  SayDone();
  Advance();
  EXPECT_EQ(state_.session.waits().at(0).prompt(), "First?");
}

TEST_F(LoopTest, InterruptedCallsDoNotCountAgainstTheModel) {
  Begin("goals { task: 'Go' }");
  for (int i = 0; i < 20; ++i) {
    ASSERT_TRUE(std::holds_alternative<steps::Decide>(Advance()));
    Add("model_call_failed { conversation: 1 fault: MODEL_FAULT_TRANSIENT }");
  }
}

TEST_F(LoopTest, AConversationOfSmallTurnsGivesWayTooAndTheGoalAndMessagesOutliveIt) {
  Begin("goals { task: 'Count sheep' } tools { enabled: TOOL_SHELL }");
  Add("message_received { text: 'Use euros.' }");
  Work(1000);
  ASSERT_LT(state_.session.steps(), 500);
  const int steps = state_.session.steps();
  Add("model_replied { conversation: 1 call { summarizes: true } content {} text: 'So far.'"
      " stop_reason: STOP_REASON_END_TURN }");
  EXPECT_THAT(Told(), ::testing::AllOf(::testing::HasSubstr("Count sheep"),
                                       ::testing::HasSubstr("Use euros.")));
  EXPECT_EQ(state_.tenure->dialogue->conversation.turns.size(), 1);
  EXPECT_EQ(state_.session.steps(), steps);
  EXPECT_EQ(state_.progress.reached, 0) << "a summary is no claim";
}

TEST_F(LoopTest, WithoutASummaryTheModelGetsItsLastSteps) {
  Begin("goals { task: 'Go' } tools { enabled: TOOL_SHELL }");
  Work(1000);
  const int last = state_.session.steps() - 1;
  for (int i = 0; i < 6; ++i) {
    FailCall("fault: MODEL_FAULT_TRANSIENT retry_delay {} call { summarizes: true }");
  }
  EXPECT_THAT(Told(), ::testing::HasSubstr(absl::StrCat("post ", last)));
  EXPECT_EQ(state_.conversations, 2);
}

TEST_F(LoopTest, AGoalThatMayHaveCommittedIsNeverContinuedFromASummary) {
  Begin(
      "goals { task: 'Post' commits: true checks { question: 'Booked?' } } goals { task: 'Next' }"
      " tools { enabled: TOOL_SHELL }");
  Add("message_received { text: 'Pay 17 too.' }");
  while (std::holds_alternative<steps::Decide>(Advance())) {
    ASSERT_FALSE(std::get<steps::Decide>(Advance()).summarizes);
    ASSERT_EQ(state_.conversations, 1);
    Work(1);
  }
  Add("wait_ended { response { decision: DECISION_YES } }");
  EXPECT_THAT(Told(), ::testing::AllOf(::testing::HasSubstr("Next"),
                                       ::testing::Not(::testing::HasSubstr("Pay 17"))));
}

TEST_F(LoopTest, AFallbackThatStartsAfreshIsNotSentBackToAGoalThatMayHaveCommitted) {
  model_.fallback = *TableWith("[]")->Find("gpt-6.1-sol");
  Begin(
      "goals { task: 'Post' commits: true checks { question: 'Booked?' } }"
      " tools { enabled: TOOL_SHELL }");
  Work(1);
  for (int i = 0; i < 3; ++i) FailCall("fault: MODEL_FAULT_TRANSIENT retry_delay {}");
  ASSERT_TRUE(std::holds_alternative<steps::Await>(Advance()));
  EXPECT_EQ(state_.model, "gpt-6.1-sol");
  EXPECT_EQ(state_.session.waits().at(0).prompt(), "Booked?");
}

}  // namespace
}  // namespace steadyhand::planner
