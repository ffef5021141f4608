#include "clients/cli/transcript.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr absl::string_view kTextMargin = "  | ";
constexpr absl::string_view kReasoningMargin = "  ~ ";
constexpr absl::string_view kOutputMargin = "                     > ";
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

}  // namespace

void Transcript::Add(const v1::Event& event) {
  if (event.has_model_replied() || event.has_model_call_failed()) BeginStep();
  Apply(session_, event);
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
      return Line(absl::StrCat("Desktop: ", Describe(event.desktop_leased().screen_size()),
                               ", shown to the model at ",
                               Describe(event.desktop_leased().image_size())));
    case v1::Event::kDesktopLost:
      return Line("The desktop was lost before any input, so the session waits for another: " +
                  OneLine(event.desktop_lost().message(), kLongestMessage));
    case v1::Event::kModelCallFailed:
      return ShowFailure(event.model_call_failed());
    case v1::Event::kModelReplied:
      return ShowReply(event.model_replied());
    case v1::Event::kConversationPruned:
      return Line("  Old screenshots and results are left out of later requests.");
    case v1::Event::kBatchProposed:
      return ShowProposal(event.batch_proposed());
    case v1::Event::kBatchFinished:
      return ShowResults(event.batch_finished());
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
  for (const v1::Goal& goal : spec.goals()) {
    Line("Task:    " + OneLine(goal.task(), kLongestMessage));
  }
  Line(absl::StrCat("Model:   ", OneLine(spec.model().id(), kLongestMessage), ", for at most ",
                    spec.limits().max_steps(), " steps, ",
                    FormatElapsed(FromProto(spec.limits().max_duration())), " and ",
                    FormatDollars(spec.limits().max_cost_micros())));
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

void Transcript::ShowProposal(const v1::BatchProposed& proposal) {
  proposed_.clear();
  for (const v1::Call& call : proposal.calls()) {
    if (!call.error().empty()) {
      Line("  An invalid call is not run, nor any after it: " +
           OneLine(call.error(), kLongestMessage));
      return;
    }
    for (const v1::Action& action : call.actions()) proposed_.push_back(Describe(action));
  }
}

void Transcript::ShowResults(const v1::BatchFinished& batch) {
  proposed_.resize(batch.results_size());
  for (int i = 0; i < batch.results_size(); ++i) ShowResult(proposed_[i], batch.results(i));
}

void Transcript::ShowResult(const std::string& action, const v1::ActionResult& result) {
  std::string line = absl::StrFormat(
      "  %-7s %8s   %s", EnumWords(v1::Outcome_Name(result.outcome()), "OUTCOME_"),
      result.has_duration() ? FormatElapsed(FromProto(result.duration())) : "", action);
  if (result.has_cursor()) {
    absl::StrAppend(&line, ": (", result.cursor().x(), ", ", result.cursor().y(), ")");
  }
  if (result.exit_status() != 0) absl::StrAppend(&line, ": exit status ", result.exit_status());
  if (!result.message().empty()) {
    absl::StrAppend(&line, ": ", OneLine(result.message(), kLongestMessage));
  }
  Line(line);
  Quoted(kOutputMargin, Abbreviate(result.output(), kLongestOutput));
  EndLine();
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
  Line(absl::StrCat("\nStep ", announced_step_));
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
