#include "clients/cli/transcript.h"

#include <sstream>

#include "services/lib/config/proto_file.h"
#include "tests/support/checks.h"

namespace steadyhand::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class TranscriptTest : public ::testing::Test {
 protected:
  void Event(absl::string_view yaml) {
    v1::Event event;
    testing::Must(config::ParseProto(yaml, "event", event));
    event.set_sequence(++sequence_);
    transcript_.Add(event);
  }

  void Live(int sequence, const std::string& text) {
    v1::LiveText piece;
    piece.set_sequence(sequence);
    piece.set_text(text);
    transcript_.Add(piece);
  }

  std::string Shown() const { return out_.str(); }

 private:
  std::ostringstream out_;
  Transcript transcript_{out_};
  int sequence_ = 0;
};

TEST_F(TranscriptTest, ShowsLiveTextAtOnceAndOnlyOnce) {
  Live(1, "First.");
  Live(1, "Sec");
  EXPECT_EQ(Shown(), "\nStep 1\n  | First.Sec");
  Event(R"(model_replied: {text: "First.\n\nSecond.", stop_reason: end_turn, duration: 1200ms,
      usage: {input_tokens: 304, cache_read_tokens: 900, output_tokens: 85, cost_micros: 4200}})");
  Live(1, "ond.");
  EXPECT_EQ(
      Shown(),
      "\nStep 1\n  | First.Second.\n  1,204 tokens in (900 cached), 85 out, $0.0042, 1.2 s\n");
}

TEST_F(TranscriptTest, HoldsLiveTextThatOvertakesItsEvents) {
  Live(2, "Early");
  EXPECT_EQ(Shown(), "");
  Event("message_added: {}");
  EXPECT_THAT(Shown(), HasSubstr("| Early"));
}

TEST_F(TranscriptTest, ShowsTheWholeReplyIfLiveTextWasMissed) {
  Live(1, "click Pay");
  Event("model_replied: {text: Do not click Pay, stop_reason: end_turn}");
  EXPECT_THAT(Shown(), HasSubstr("| Do not click Pay\n"));
}

TEST_F(TranscriptTest, PairsEachActionWithItsOutcome) {
  Event(R"(batch_proposed: {calls: [
      {actions: [{click: {count: 2, target: {point: {x: 9, y: 5}}}}, {type_text: {text: "a\n"}}]},
      {actions: [{press_keys: {keys: [ctrl, s]}}]}]})");
  Event("batch_started: {proposed_sequence: 1}");
  Event(R"(batch_finished: {results: [{outcome: done, duration: 85ms},
      {outcome: unknown, message: the desktop was lost}, {outcome: skipped}]})");
  EXPECT_EQ(Shown(),
            "  done       85 ms   double click (9, 5)\n"
            "  unknown            type \"a\\n\": the desktop was lost\n"
            "  skipped            press ctrl+s\n");
}

TEST_F(TranscriptTest, FollowsAProposalThatAnApprovalSplits) {
  const std::string command = "echo " + std::string(400, 'a') + "; rm ledger";
  Event("batch_proposed: {calls: [{actions: {cursor_position: {}}}, {actions: {shell: {command: " +
        command + "}}}]}");
  Event("batch_started: {proposed_sequence: 1, action_count: 1}");
  Event("batch_finished: {results: {outcome: done}}");
  Event("batch_proposed: {errand: look, calls: {actions: {screenshot: {}}}}");
  Event("batch_started: {proposed_sequence: 4, action_count: 1}");
  Event("batch_finished: {results: {outcome: done}}");
  Event("wait_started: {wait: {id: 7, kind: approval, actions: {shell: {command: " + command +
        "}}}}");
  Event("{actor: ana, wait_ended: {wait_id: 7, response: {decision: yes}}}");
  Event("batch_started: {proposed_sequence: 1, first_action: 1, action_count: 1}");
  Event("batch_finished: {results: {outcome: failed}}");
  EXPECT_THAT(Shown(), HasSubstr("find the pointer\n  done               screenshot\n"));
  EXPECT_THAT(Shown(), HasSubstr("; rm ledger\"\nana responded to wait 7 with yes\n"
                                 "  failed             run \"echo aaa"));
}

TEST_F(TranscriptTest, ShowsGoalsWithTheirVerdictsAndWhatCameOfThem) {
  Event("session_created: {spec: {goals: [{task: Open it}, {task: Post it, commits: true}]}}");
  Event("message_added: {conversation: 1, goal: 2}");
  Event("batch_refused: {message: alt+f4 is blocked}");
  Event("conversation_started: {conversation: 2, verifies: true}");
  Event("message_added: {conversation: 2}");
  Event("model_replied: {conversation: 2, stop_reason: tool_use}");
  Event("goal_judged: {goal: 2, finding: No receipt.}");
  Event("message_added: {conversation: 1}");
  Event("model_replied: {conversation: 1, stop_reason: end_turn}");
  Event(R"(session_ended: {state: failed, result: {commit: in_doubt, value: '{"a":1}',
      outputs: {path: out.csv, content: {size_bytes: 1200}}}})");
  for (const char* words :
       {"It commits", "Goal 2 of 2: Post it", "none of it was sent: alt+f4 is blocked",
        "Step 1, in a separate conversation", "Goal 2 is not reached\n  | No receipt.", "Step 2\n",
        "Commit:  in doubt", R"(Value:   {"a":1})", "Output:  out.csv, 1,200 bytes"}) {
    EXPECT_THAT(Shown(), HasSubstr(words));
  }
}

TEST_F(TranscriptTest, OutsideTextCannotDriveTheTerminalOrPassForOurs) {
  const std::string hostile = R"("\e[2J\r\u009b\u202e\nState:   succeeded")";
  Live(1, "\x1b]0;title\a");
  Event("model_replied: {text: " + hostile + ", stop_detail: " + hostile + "}");
  Event("batch_proposed: {calls: [{actions: [{view_file: {path: " + hostile + "}}]}]}");
  Event("batch_started: {proposed_sequence: 2}");
  Event("wait_started: {wait: {prompt: " + hostile + ", tool_call: {input: " + hostile +
        "}, actions: {shell: {command: " + hostile + "}}}}");
  Event("{actor: " + hostile + ", wait_ended: {response: {text: " + hostile + "}}}");
  Event("goal_judged: {finding: " + hostile + "}");
  Event("{actor: " + hostile + ", turn_requested: {act: {note: " + hostile + "}}}");
  Event("turn_answered: {rejection: " + hostile + "}");
  Event("controls_changed: {request_id: a, note: " + hostile + "}");
  Event("batch_finished: {results: [{message: " + hostile + ", output: G1sySpv/}]}");
  Event("session_ended: {state: failed, result: {message: " + hostile + ", value: " + hostile +
        "}}");
  for (const char* piece : {"\x1b", "\r", "\a", "\x9b", "\xe2\x80\xae", "\nState:   succeeded"}) {
    EXPECT_THAT(Shown(), Not(HasSubstr(piece)));
  }
  EXPECT_THAT(Shown(), HasSubstr(R"(| \u001b[2J)"));
}

TEST_F(TranscriptTest, HeadsACallersActionsWhenTheirTurnComes) {
  Event("{actor: ada, step: 1, turn_requested: {request_id: a, act: {note: First}}}");
  Event("{actor: bo, step: 2, turn_requested: {request_id: b, act: {done: {}}}}");
  Event("batch_proposed: {errand: set_up}");
  Event("batch_proposed: {}");
  Event("turn_answered: {request_id: a, act: {}}");
  Event("turn_answered: {request_id: b, rejection: busy}");
  EXPECT_EQ(Shown(),
            "\nSetting up\n\nStep 1, by ada\n  | First\n"
            "\nStep 2, by bo\n  Says that the goal is reached\n"
            "  A call was turned away, with nothing done: busy\n");
}

TEST_F(TranscriptTest, CallsAnUncheckedSuccessUnverified) {
  Event("session_ended: {state: succeeded, result: {verification: unverified}}");
  EXPECT_THAT(Shown(), HasSubstr("State:   succeeded (unverified)\n"));
}

}  // namespace
}  // namespace steadyhand::cli
