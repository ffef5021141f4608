#include "clients/cli/event_words.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/routine_words.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

std::string Brief(absl::string_view text) {
  constexpr size_t kLongest = 500;
  return OneLine(text, kLongest);
}

std::string Cited(absl::string_view text) {
  constexpr size_t kLongest = 1000;
  return BehindMargin("  | ", Abbreviate(text, kLongest));
}

template <typename... Pieces>
std::string Line(const Pieces&... pieces) {
  return absl::StrCat(pieces..., "\n");
}

std::string OnCreation(const std::string& name, const v1::SessionSpec& spec) {
  std::string lines = Line("Session: ", Brief(name)) + DescribeRoutineRun(spec);
  for (const v1::Goal& goal : spec.goals()) lines += Describe(goal);
  lines += DescribeMode(spec);
  if (spec.mode() == v1::MODE_DIRECT) return lines;
  return lines + Line("Model:   ", Brief(spec.model().id()), ", for at most ",
                      spec.limits().max_steps(), " steps, ",
                      FormatElapsed(FromProto(spec.limits().max_duration())), " and ",
                      FormatDollars(spec.limits().max_cost_micros()));
}

std::string OnDesktop(const v1::DesktopLeased& desktop, v1::Mode mode) {
  if (mode == v1::MODE_PREDICT) return Line("Desktop: the caller's own");
  const auto line = [&](const char* label, const v1::Size& size, const v1::Size& shown) {
    if (size.width() == 0) return std::string();
    return Line(label, Describe(size), ", shown to the ",
                mode == v1::MODE_DIRECT ? "caller" : "model", " at ", Describe(shown));
  };
  return line("Desktop: ", desktop.screen_size(), desktop.image_size()) +
         line("Browser: ", desktop.viewport(), desktop.page_image_size());
}

std::string OnConversation(const v1::ConversationStarted& start) {
  if (!start.has_handover()) return "";
  const bool recaps = start.handover().kind() == v1::HANDOVER_KIND_RECAP;
  return Line("  A new conversation goes on from ",
              recaps ? "a list of the last steps." : "that summary.");
}

std::string OnReply(const v1::ModelReplied& reply) {
  std::string lines =
      Line("  ", Describe(reply.usage()), ", ", FormatElapsed(FromProto(reply.duration())));
  if (reply.stop_reason() != v1::STOP_REASON_TOOL_USE &&
      reply.stop_reason() != v1::STOP_REASON_END_TURN) {
    lines += Line("  The reply stopped early: ", Brief(reply.stop_detail()));
  }
  return lines;
}

std::string OnFailedCall(const v1::ModelCallFailed& failure) {
  const absl::Duration delay = FromProto(failure.retry_delay());
  return Line("  The model call failed: ", Brief(failure.message())) +
         (delay > absl::ZeroDuration() ? Line("  Next try in ", FormatElapsed(delay)) : "");
}

std::string OnErrand(const std::string& actor, v1::Errand errand) {
  switch (errand) {
    case v1::ERRAND_SET_UP:
      return Line("\nSetting up");
    case v1::ERRAND_VERIFY:
      return Line("\nChecking the goal");
    case v1::ERRAND_COLLECT:
      return Line("\nStoring the outputs");
    case v1::ERRAND_PERSON:
      return Line("\nInput by ", actor);
    default:
      return "";
  }
}

std::string OnProposal(const std::string& actor, const v1::BatchProposed& proposal) {
  std::string lines = OnErrand(actor, proposal.errand());
  for (const v1::Call& call : proposal.calls()) {
    if (!call.error().empty()) {
      return lines + Line("  An invalid call is not run, nor any after it: ", Brief(call.error()));
    }
    if (call.has_result()) lines += Line("  Reports the value ", Brief(call.result()));
    if (call.has_give_up()) lines += Line("  Gives up: ", Brief(call.give_up()));
  }
  return lines;
}

std::string OnVerdict(const v1::GoalJudged& verdict) {
  return Line(verdict.goal() == 0 ? "\nThe state asked about"
                                  : absl::StrCat("\nGoal ", verdict.goal()),
              verdict.reached() ? " is reached (" + Describe(verdict.verification()) + ")"
                                : " is not reached") +
         Cited(verdict.finding());
}

std::string OnResponse(const std::string& actor, const v1::WaitEnded& end) {
  if (!end.has_response()) return Line("Nobody responded to wait ", end.wait_id(), " in time.");
  const v1::Response& response = end.response();
  std::string lines = absl::StrCat(actor, " responded to wait ", end.wait_id());
  if (response.decision() != v1::DECISION_UNSPECIFIED) {
    absl::StrAppend(&lines, " with ",
                    EnumWords(v1::Decision_Name(response.decision()), "DECISION_"));
  }
  lines += Line(response.text().empty() ? "" : ": ", Brief(response.text()));
  for (const v1::Goal& goal : response.goals()) lines += Describe(goal);
  return lines;
}

std::string OnTurn(const std::string& actor, const v1::TurnRequested& turn) {
  if (!turn.has_predict()) return "";
  return Line("\n", actor, " sends a ", Describe(turn.screen().native_size()), " screenshot",
              turn.predict().verify_only() ? ", only to verify" : "") +
         Cited(turn.predict().instruction());
}

std::string OnAnswer(const v1::TurnAnswered& answer) {
  if (answer.has_rejection()) {
    return Line("  A call was turned away, with nothing done: ", Brief(answer.rejection()));
  }
  if (answer.has_predict()) {
    std::string lines = Line("  The caller is told: ", Describe(answer.predict().status()));
    for (const v1::Action& action : answer.predict().actions())
      lines += Line("  - ", Describe(action));
    return lines;
  }
  const std::string& news = answer.act().message();
  return news.empty() ? "" : Line("  The caller is told: ", Brief(news));
}

std::string OnControls(const std::string& actor, const v1::ControlsChanged& change) {
  if (!change.controller().empty())
    return Line("\n", Brief(change.controller()), " took the controls");
  if (change.request_id().empty()) return Line("\nNobody handed the controls back in time");
  return Line("\n", actor, " handed the controls back") + Cited(change.note());
}

}  // namespace

std::string DescribeEvent(const v1::Event& event, const v1::Session& session) {
  const std::string actor = Brief(event.actor());
  switch (event.kind_case()) {
    case v1::Event::kSessionCreated:
      return OnCreation(event.session(), event.session_created().spec());
    case v1::Event::kDesktopLeased:
      return OnDesktop(event.desktop_leased(), session.spec().mode());
    case v1::Event::kDesktopLost:
      return Line("The desktop was lost before any input, so the session waits for another: ",
                  Brief(event.desktop_lost().message()));
    case v1::Event::kConversationStarted:
      return OnConversation(event.conversation_started());
    case v1::Event::kModelCallFailed:
      return OnFailedCall(event.model_call_failed());
    case v1::Event::kModelReplied:
      return OnReply(event.model_replied());
    case v1::Event::kConversationPruned:
      return Line("  Old screenshots and results are left out of later requests.");
    case v1::Event::kModelChanged:
      return Line("  The fallback model takes over: ", Brief(event.model_changed().model()));
    case v1::Event::kBatchProposed:
      return OnProposal(actor, event.batch_proposed());
    case v1::Event::kBatchRefused:
      return Line("  Refused by the policy, so none of it was sent: ",
                  Brief(event.batch_refused().message()));
    case v1::Event::kGoalJudged:
      return OnVerdict(event.goal_judged());
    case v1::Event::kWaitStarted:
      return "\n" + Describe(event.wait_started().wait());
    case v1::Event::kWaitEnded:
      return OnResponse(actor, event.wait_ended());
    case v1::Event::kMessageReceived:
      return Line("Message from ", actor, ": ", Brief(event.message_received().text()));
    case v1::Event::kTurnRequested:
      return OnTurn(actor, event.turn_requested());
    case v1::Event::kTurnAnswered:
      return OnAnswer(event.turn_answered());
    case v1::Event::kControlsChanged:
      return OnControls(actor, event.controls_changed());
    case v1::Event::kCancelRequested:
      return Line("Cancel requested by ", actor,
                  event.cancel_requested().reason().empty() ? "" : ": ",
                  Brief(event.cancel_requested().reason()));
    case v1::Event::kSessionEnded:
      return "\n" + Summarize(session);
    default:
      return "";
  }
}

std::string DescribeAct(const std::string& actor, const v1::ActRequest& act,
                        const v1::Session& session) {
  const std::string title = session.spec().mode() == v1::MODE_PREDICT
                                ? "A look at the screenshot"
                                : absl::StrCat("Step ", session.steps());
  std::string lines = Line("\n", title, ", by ", Brief(actor)) + Cited(act.note());
  if (!act.has_done()) return lines;
  return lines + Line("  Says that the goal is ", act.actions().empty() ? "" : "then ", "reached") +
         Cited(act.done().summary());
}

}  // namespace steadyhand::cli
