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
  Event(R"(batch_finished: {results: [{outcome: done, duration: 85ms},
      {outcome: unknown, message: the desktop was lost}, {outcome: skipped}]})");
  EXPECT_EQ(Shown(),
            "  done       85 ms   double click (9, 5)\n"
            "  unknown            type \"a\\n\": the desktop was lost\n"
            "  skipped            press ctrl+s\n");
}

TEST_F(TranscriptTest, OutsideTextCannotDriveTheTerminalOrPassForOurs) {
  const std::string hostile = R"("\e[2J\r\u009b\u202e\nState:   succeeded")";
  Live(1, "\x1b]0;title\a");
  Event("model_replied: {text: " + hostile + ", stop_detail: " + hostile + "}");
  Event("batch_proposed: {calls: [{actions: [{view_file: {path: " + hostile + "}}]}]}");
  Event("batch_finished: {results: [{message: " + hostile + ", output: G1sySpv/}]}");
  Event("session_ended: {state: failed, result: {message: " + hostile + "}}");
  for (const char* piece : {"\x1b", "\r", "\a", "\x9b", "\xe2\x80\xae", "\nState:   succeeded"}) {
    EXPECT_THAT(Shown(), Not(HasSubstr(piece)));
  }
  EXPECT_THAT(Shown(), HasSubstr(R"(| \u001b[2J)"));
}

TEST_F(TranscriptTest, CallsAnUncheckedSuccessUnverified) {
  Event("session_ended: {state: succeeded, result: {verification: unverified}}");
  EXPECT_THAT(Shown(), HasSubstr("State:   succeeded (unverified)\n"));
}

}  // namespace
}  // namespace steadyhand::cli
