#include "clients/cli/transcript.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "clients/cli/describe.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/routine_words.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr absl::string_view kTextMargin = "  | ";
constexpr absl::string_view kReasoningMargin = "  ~ ";
constexpr size_t kLongestMessage = 500;
constexpr size_t kLongestOutput = 1000;

// What `whole` has after `start`, whatever white space lies between a reply's blocks. Nothing if
// it starts otherwise.
std::optional<absl::string_view> After(absl::string_view whole, absl::string_view start) {
  for (const char byte : start) {
    if (absl::ConsumePrefix(&whole, {&byte, 1}) || absl::ascii_isspace(byte)) continue;
    whole = absl::StripLeadingAsciiWhitespace(whole);
    if (!absl::ConsumePrefix(&whole, {&byte, 1})) return std::nullopt;
  }
  return whole;
}

absl::string_view HeadingOf(v1::Errand errand) {
  switch (errand) {
    case v1::ERRAND_SET_UP:
      return "\nSetting up";
    case v1::ERRAND_VERIFY:
      return "\nChecking the goal";
    case v1::ERRAND_COLLECT:
      return "\nStoring the outputs";
    default:
      return "";
  }
}

}  // namespace

void Transcript::AddAftermath(const v1::Session& session) {
  if (session.has_resolution()) *session_.mutable_resolution() = session.resolution();
  session_.set_retried_by(session.retried_by());
  session_.set_legal_hold(session.legal_hold());
  session_.set_images_expired(session.images_expired());
}

void Transcript::Add(const v1::Event& event) {
  if (event.model_replied().call().summarizes() || event.model_call_failed().call().summarizes()) {
    Line(absl::StrCat("\nSummarizing the conversation (event ", event.sequence(), ")"));
    announced_step_ = 0;
  } else if (event.has_model_replied() || event.has_model_call_failed()) {
    BeginStep();
  }
  Apply(session_, event);
  if (const std::string lines = routine_.Add(event); !lines.empty()) {
    EndLine();
    out_ << lines;
  }
  Show(event);
  ShowLiveText();
  out_.flush();
}

void Transcript::Add(const v1::LiveText& piece) {
  if (!early_.empty() && early_.front().sequence() != piece.sequence()) early_.clear();
  early_.push_back(piece);
  ShowLiveText();
  out_.flush();
}

void Transcript::Show(const v1::Event& event) {
  switch (event.kind_case()) {
    case v1::Event::kSessionCreated:
      return ShowCreation(event);
    case v1::Event::kDesktopLeased:
      return ShowDesktop(event.desktop_leased());
    case v1::Event::kDesktopLost:
      return Line("The desktop was lost before any input, so the session waits for another: " +
                  OneLine(event.desktop_lost().message(), kLongestMessage));
    case v1::Event::kConversationStarted:
      if (event.conversation_started().verifies())
        verifier_ = event.conversation_started().conversation();
      if (event.conversation_started().has_handover()) {
        const bool recaps =
            event.conversation_started().handover().kind() == v1::HANDOVER_KIND_RECAP;
        Line(absl::StrCat("  A new conversation goes on from ",
                          recaps ? "a list of the last steps." : "that summary."));
      }
      return;
    case v1::Event::kMessageAdded:
      return ShowMessage(event.message_added());
    case v1::Event::kModelCallFailed:
      return ShowFailure(event.model_call_failed());
    case v1::Event::kModelReplied:
      return ShowReply(event.model_replied());
    case v1::Event::kConversationPruned:
      return Line("  Old screenshots and results are left out of later requests.");
    case v1::Event::kModelChanged:
      return Line("  The fallback model takes over: " +
                  OneLine(event.model_changed().model(), kLongestMessage));
    case v1::Event::kBatchProposed:
      if (event.batch_proposed().errand() == v1::ERRAND_PERSON) {
        Line(absl::StrCat("\nInput by ", OneLine(event.actor(), kLongestMessage)));
      }
      return ShowProposal(event.sequence(), event.batch_proposed());
    case v1::Event::kBatchRefused:
      return Line("  Refused by the policy, so none of it was sent: " +
                  OneLine(event.batch_refused().message(), kLongestMessage));
    case v1::Event::kBatchStarted:
      return ShowStart(event.batch_started());
    case v1::Event::kBatchFinished:
      return ShowResults(event.batch_finished());
    case v1::Event::kGoalJudged:
      return ShowVerdict(event.goal_judged());
    case v1::Event::kWaitStarted:
      Line("");
      out_ << Describe(event.wait_started().wait());
      return;
    case v1::Event::kWaitEnded:
      return ShowResponse(event.actor(), event.wait_ended());
    case v1::Event::kMessageReceived:
      return Line(absl::StrCat("Message from ", OneLine(event.actor(), kLongestMessage), ": ",
                               OneLine(event.message_received().text(), kLongestMessage)));
    case v1::Event::kTurnRequested:
      return ShowTurn(event.actor(), event.turn_requested());
    case v1::Event::kTurnAnswered:
      return ShowTurnAnswer(event.turn_answered());
    case v1::Event::kControlsChanged:
      return ShowControls(event.actor(), event.controls_changed());
    case v1::Event::kCancelRequested:
      return Line(absl::StrCat("Cancel requested by ", OneLine(event.actor(), kLongestMessage),
                               event.cancel_requested().reason().empty() ? "" : ": ",
                               OneLine(event.cancel_requested().reason(), kLongestMessage)));
    case v1::Event::kSessionEnded:
      Line("");
      out_ << Summarize(session_);
      return;
    default:
      return;
  }
}

void Transcript::ShowCreation(const v1::Event& event) {
  const v1::SessionSpec& spec = event.session_created().spec();
  Line("Session: " + OneLine(event.session(), kLongestMessage));
  out_ << DescribeRoutineRun(spec);
  for (const v1::Goal& goal : spec.goals()) ShowGoal(goal);
  out_ << DescribeMode(spec);
  if (spec.mode() == v1::MODE_DIRECT) return;
  Line(absl::StrCat("Model:   ", OneLine(spec.model().id(), kLongestMessage), ", for at most ",
                    spec.limits().max_steps(), " steps, ",
                    FormatElapsed(FromProto(spec.limits().max_duration())), " and ",
                    FormatDollars(spec.limits().max_cost_micros())));
}

void Transcript::ShowDesktop(const v1::DesktopLeased& desktop) {
  if (session_.spec().mode() == v1::MODE_PREDICT) return Line("Desktop: the caller's own");
  const auto show = [&](const char* label, const v1::Size& size, const v1::Size& shown) {
    if (size.width() == 0) return;
    Line(absl::StrCat(label, Describe(size), ", shown to the ",
                      session_.spec().mode() == v1::MODE_DIRECT ? "caller" : "model", " at ",
                      Describe(shown)));
  };
  show("Desktop: ", desktop.screen_size(), desktop.image_size());
  show("Browser: ", desktop.viewport(), desktop.page_image_size());
}

void Transcript::ShowTurn(const std::string& actor, const v1::TurnRequested& turn) {
  const std::string caller = OneLine(actor, kLongestMessage);
  const auto quoted = [](const std::string& words) {
    return BehindMargin(kTextMargin, Abbreviate(words, kLongestOutput));
  };
  if (turn.has_act()) {
    const std::string title = session_.spec().mode() == v1::MODE_PREDICT
                                  ? "A look at the screenshot"
                                  : absl::StrCat("Step ", session_.steps());
    std::string heading =
        absl::StrCat("\n", title, ", by ", caller, "\n", quoted(turn.act().note()));
    if (turn.act().has_done()) {
      absl::StrAppend(&heading, "  Says that the goal is ",
                      turn.act().actions().empty() ? "" : "then ", "reached\n",
                      quoted(turn.act().done().summary()));
    }
    acts_.push_back({turn.request_id(), std::move(heading)});
  } else if (turn.has_predict()) {
    Line(absl::StrCat("\n", caller, " sends a ", Describe(turn.screen().native_size()),
                      " screenshot", turn.predict().verify_only() ? ", only to verify" : ""));
    out_ << quoted(turn.predict().instruction());
  }
}

void Transcript::ShowTurnAnswer(const v1::TurnAnswered& answer) {
  const auto act = std::ranges::find(acts_, answer.request_id(), &OpenAct::request_id);
  if (act != acts_.end()) {
    out_ << act->heading;
    acts_.erase(act);
  }
  if (answer.has_rejection()) {
    Line("  A call was turned away, with nothing done: " +
         OneLine(answer.rejection(), kLongestMessage));
  } else if (answer.has_predict()) {
    Line("  The caller is told: " + Describe(answer.predict().status()));
    for (const v1::Action& action : answer.predict().actions()) Line("  - " + Describe(action));
  } else if (!answer.act().message().empty()) {
    Line("  The caller is told: " + OneLine(answer.act().message(), kLongestMessage));
  }
}

void Transcript::ShowControls(const std::string& actor, const v1::ControlsChanged& change) {
  if (!change.controller().empty()) {
    Line(absl::StrCat("\n", OneLine(change.controller(), kLongestMessage), " took the controls"));
  } else if (change.request_id().empty()) {
    Line("\nNobody handed the controls back in time");
  } else {
    Line(absl::StrCat("\n", OneLine(actor, kLongestMessage), " handed the controls back"));
    out_ << BehindMargin(kTextMargin, Abbreviate(change.note(), kLongestOutput));
  }
}

void Transcript::ShowGoal(const v1::Goal& goal) {
  tasks_.push_back(OneLine(goal.task(), kLongestMessage));
  out_ << Describe(goal);
}

void Transcript::ShowMessage(const v1::MessageAdded& message) {
  verifying_ = verifier_ != 0 && message.conversation() == verifier_;
  const int goal = message.goal();
  if (verifying_ || tasks_.size() < 2 || goal < 1 || goal > std::ssize(tasks_)) return;
  Line(absl::StrCat("\nGoal ", goal, " of ", tasks_.size(), ": ", tasks_[goal - 1]));
}

void Transcript::ShowVerdict(const v1::GoalJudged& verdict) {
  Line(absl::StrCat(
      verdict.goal() == 0 ? "\nThe state asked about" : absl::StrCat("\nGoal ", verdict.goal()),
      verdict.reached() ? " is reached (" + Describe(verdict.verification()) + ")"
                        : " is not reached"));
  out_ << BehindMargin(kTextMargin, Abbreviate(verdict.finding(), kLongestOutput));
}

void Transcript::ShowResponse(const std::string& actor, const v1::WaitEnded& end) {
  if (!end.has_response())
    return Line(absl::StrCat("Nobody responded to wait ", end.wait_id(), " in time."));
  const v1::Response& response = end.response();
  std::string line =
      absl::StrCat(OneLine(actor, kLongestMessage), " responded to wait ", end.wait_id());
  if (response.decision() != v1::DECISION_UNSPECIFIED) {
    absl::StrAppend(&line, " with ",
                    EnumWords(v1::Decision_Name(response.decision()), "DECISION_"));
  }
  if (!response.text().empty())
    absl::StrAppend(&line, ": ", OneLine(response.text(), kLongestMessage));
  Line(line);
  for (const v1::Goal& goal : response.goals()) ShowGoal(goal);
}

void Transcript::ShowReply(const v1::ModelReplied& reply) {
  ShowRest(kReasoningMargin, reply.reasoning(), std::exchange(shown_reasoning_, {}));
  ShowRest(kTextMargin, reply.text(), std::exchange(shown_text_, {}));
  Line(absl::StrCat("  ", Describe(reply.usage()), ", ",
                    FormatElapsed(FromProto(reply.duration()))));
  if (reply.stop_reason() != v1::STOP_REASON_TOOL_USE &&
      reply.stop_reason() != v1::STOP_REASON_END_TURN) {
    Line("  The reply stopped early: " + OneLine(reply.stop_detail(), kLongestMessage));
  }
}

void Transcript::ShowFailure(const v1::ModelCallFailed& failure) {
  shown_reasoning_.clear();
  shown_text_.clear();
  Line("  The model call failed: " + OneLine(failure.message(), kLongestMessage));
  if (const absl::Duration delay = FromProto(failure.retry_delay()); delay > absl::ZeroDuration()) {
    Line("  Next try in " + FormatElapsed(delay));
  }
}

void Transcript::ShowProposal(int64_t sequence, const v1::BatchProposed& proposal) {
  // An errand can come between two parts of the model's proposal.
  if (proposal.errand() == v1::ERRAND_UNSPECIFIED) {
    proposals_.clear();
    if (!acts_.empty()) out_ << std::exchange(acts_.front().heading, {});
  }
  if (const absl::string_view heading = HeadingOf(proposal.errand()); !heading.empty())
    Line(heading);
  const std::string number =
      proposal.routine_step() == 0 ? "" : absl::StrFormat("%2d. ", proposal.routine_step());
  std::vector<std::string>& actions = proposals_[sequence];
  for (const v1::Call& call : proposal.calls()) {
    if (!call.error().empty()) {
      Line("  An invalid call is not run, nor any after it: " +
           OneLine(call.error(), kLongestMessage));
      return;
    }
    if (call.has_result()) Line("  Reports the value " + OneLine(call.result(), kLongestMessage));
    if (call.has_give_up()) Line("  Gives up: " + OneLine(call.give_up(), kLongestMessage));
    for (const v1::Action& action : call.actions()) actions.push_back(number + Describe(action));
  }
}

void Transcript::ShowStart(const v1::BatchStarted& start) {
  const std::vector<std::string>& actions = proposals_[start.proposed_sequence()];
  started_.assign(
      actions.begin() + std::clamp<int64_t>(start.first_action(), 0, std::ssize(actions)),
      actions.end());
}

void Transcript::ShowResults(const v1::BatchFinished& batch) {
  if (routine_.awaits_screen()) return;
  started_.resize(batch.results_size());
  EndLine();
  for (int i = 0; i < batch.results_size(); ++i) {
    out_ << Format(started_[i], batch.results(i), kLongestOutput);
  }
}

void Transcript::ShowLiveText() {
  if (early_.empty() || early_.front().sequence() > session_.last_sequence() + 1) return;
  for (const v1::LiveText& piece : std::exchange(early_, {})) {
    if (piece.sequence() <= session_.last_sequence()) return;
    BeginStep();
    Quoted(piece.reasoning() ? kReasoningMargin : kTextMargin, piece.text());
    (piece.reasoning() ? shown_reasoning_ : shown_text_) += piece.text();
  }
}

void Transcript::ShowRest(absl::string_view margin, absl::string_view whole,
                          absl::string_view shown) {
  const std::optional<absl::string_view> rest = After(whole, shown);
  if (!rest) Line("  Some of that was missed or replaced. In full:");
  Quoted(margin, absl::StripTrailingAsciiWhitespace(rest.value_or(whole)));
}

void Transcript::BeginStep() {
  if (announced_step_ > session_.steps()) return;
  announced_step_ = session_.steps() + 1;
  Line(absl::StrCat("\nStep ", announced_step_,
                    verifying_ ? ", in a separate conversation that cannot act" : ""));
}

void Transcript::Quoted(absl::string_view margin, absl::string_view text) {
  for (const char byte : Printable(absl::StrReplaceAll(text, {{"\r\n", "\n"}}))) {
    if (open_margin_ != margin) {
      EndLine();
      out_ << margin;
    }
    out_ << byte;
    open_margin_ = byte == '\n' ? "" : margin;
  }
}

void Transcript::Line(absl::string_view text) {
  EndLine();
  out_ << text << '\n';
}

void Transcript::EndLine() {
  if (!std::exchange(open_margin_, {}).empty()) out_ << '\n' << std::flush;
}

}  // namespace steadyhand::cli
