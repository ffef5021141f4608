#include "clients/cli/answers.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/describe.h"
#include "clients/cli/options.h"
#include "clients/cli/routine_words.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestText = 500;

std::string Cell(absl::string_view text) { return OneLine(text, kLongestText); }

std::string Covered(const v1::SessionSelector& selector) {
  std::string words = selector.pool().empty() ? "" : "pool " + Cell(selector.pool());
  if (!selector.labels().empty()) {
    absl::StrAppend(&words, words.empty() ? "" : ", ",
                    FormatLabels({selector.labels().begin(), selector.labels().end()}));
  }
  return words.empty() ? "all" : words;
}

std::string BrakeTable(const std::vector<v1::Brake>& brakes) {
  std::vector<std::vector<std::string>> rows = {{"SESSIONS", "STATE", "FAILURES", "REASON"}};
  for (const v1::Brake& brake : brakes) {
    const bool armed = brake.pause_after_failures() > 0;
    rows.push_back(
        {Covered(brake.selector()), brake.paused() ? "paused" : "not paused",
         armed ? absl::StrCat(brake.failures_in_a_row(), " of ", brake.pause_after_failures())
               : "-",
         Cell(brake.reason())});
  }
  return FormatTable(rows);
}

}  // namespace

std::string Format(const v1::Session& session) {
  const v1::SessionSpec& spec = session.spec();
  std::string text = absl::StrCat("Session: ", Cell(session.name()), "\n");
  for (const v1::Goal& goal : spec.goals()) text += Describe(goal);
  text += DescribeMode(spec);
  if (spec.mode() != v1::MODE_DIRECT) {
    absl::StrAppend(&text, "Model:   ", Cell(spec.model().id()), "\n");
  }
  if (spec.mode() != v1::MODE_PREDICT) {
    absl::StrAppend(&text, "Pool:    ", Cell(spec.desktop().pool()), "\n");
  }
  if (!spec.labels().empty()) {
    absl::StrAppend(&text, "Labels:  ", FormatLabels({spec.labels().begin(), spec.labels().end()}),
                    "\n");
  }
  if (!spec.business_key().empty())
    absl::StrAppend(&text, "Key:     ", Cell(spec.business_key()), "\n");
  text += DescribeRoutineRun(session.spec()) + Summarize(session);
  if (session.state() == v1::SESSION_STATE_WAITING) {
    absl::StrAppend(&text, "\n", DescribeDelay(session));
  }
  return text;
}

std::string Format(const v1::CancelSessionsResponse& response) {
  return "Asked " + CountSessions(response.session_count()) + " to stop.\n";
}

std::string Format(const v1::Brake& brake) { return BrakeTable({brake}); }

std::string Format(const v1::ListBrakesResponse& response) {
  if (response.brakes().empty()) return "No brakes.\n";
  return BrakeTable({response.brakes().begin(), response.brakes().end()});
}

std::string Format(const v1::ListPoolsResponse& response) {
  std::vector<std::vector<std::string>> rows = {
      {"POOL", "QUEUED", "EXECUTOR", "STATE", "SCREEN", "CAN DO", "SESSION", "PROBLEM"}};
  for (const v1::Pool& pool : response.pools()) {
    const std::string queued = absl::StrCat(pool.queued_sessions());
    if (pool.executors().empty()) rows.push_back({Cell(pool.name()), queued, "none"});
    for (const v1::PoolMember& member : pool.executors()) {
      std::vector<std::string> capabilities;
      for (const int capability : member.capabilities()) {
        if (!v1::Capability_IsValid(capability)) continue;
        capabilities.push_back(EnumWords(v1::Capability_Name(capability), "CAPABILITY_"));
      }
      rows.push_back({Cell(pool.name()), queued, Cell(member.address()),
                      EnumWords(v1::ExecutorState_Name(member.state()), "EXECUTOR_STATE_"),
                      member.has_screen_size() ? Describe(member.screen_size()) : "",
                      absl::StrJoin(capabilities, ","), Cell(member.session()),
                      Cell(member.problem())});
    }
  }
  return FormatTable(rows);
}

std::string Format(const v1::Retention& retention) {
  const auto after_end = [](const google::protobuf::Duration& time) {
    return FormatSpan(FromProto(time)) + " after a session's end";
  };
  const char* unset_images = retention.has_events() ? "as long as the events" : "forever";
  return absl::StrCat(
      "Images:  ", retention.has_images() ? after_end(retention.images()) : unset_images,
      "\nEvents:  ", retention.has_events() ? after_end(retention.events()) : "forever", "\n",
      retention.legal_hold() ? "Hold:    a legal hold on the tenant keeps everything\n" : "");
}

std::string Format(const v1::RequestAnswer& answer) {
  switch (answer.kind_case()) {
    case v1::RequestAnswer::kCreateSession:
      return "It created " + Cell(answer.create_session().name()) + "\n";
    case v1::RequestAnswer::kCancelSession:
      return "It asked to stop " + Cell(answer.cancel_session().name()) + "\n";
    case v1::RequestAnswer::kRespond:
      return "It responded to a wait of " + Cell(answer.respond().name()) + "\n";
    case v1::RequestAnswer::kSendMessage:
      return "It sent a message to " + Cell(answer.send_message().name()) + "\n";
    case v1::RequestAnswer::kTurn:
      return "It reached " + Cell(answer.turn().name()) + ". Repeat it for its answer.\n";
    case v1::RequestAnswer::kControls:
      return "It asked that the controls of " + Cell(answer.controls().name()) + " change hands\n";
    case v1::RequestAnswer::kCancelSessions:
      return Format(answer.cancel_sessions());
    case v1::RequestAnswer::kPauseQueue:
      return "It set a brake:\n" + Format(answer.pause_queue());
    case v1::RequestAnswer::kResumeQueue:
      return "It released a brake:\n" + Format(answer.resume_queue());
    case v1::RequestAnswer::kCreateKey:
      return "It made " + Cell(answer.create_key().name()) + "\n";
    case v1::RequestAnswer::kRevokeKey:
      return "It revoked " + Cell(answer.revoke_key().name()) + "\n";
    case v1::RequestAnswer::kResolveSession:
      return "It resolved " + Cell(answer.resolve_session().name()) + "\n";
    case v1::RequestAnswer::kResolveSessions:
      return "It resolved " + CountSessions(answer.resolve_sessions().sessions_size()) + "\n";
    case v1::RequestAnswer::kRetrySessions:
      return "It picked " + CountSessions(answer.retry_sessions().outcomes_size()) +
             " to retry. Repeat it for their fates.\n";
    case v1::RequestAnswer::kSetRetention:
      return "It set the retention:\n" + Format(answer.set_retention());
    case v1::RequestAnswer::kSetLegalHold:
      return "It placed or lifted a legal hold\n";
    case v1::RequestAnswer::kDeleteSession:
      return "It deleted a session\n";
    case v1::RequestAnswer::kSaveRoutine:
      return absl::StrCat("It saved version ", answer.save_routine().version(), " of a routine\n");
    case v1::RequestAnswer::kDeleteRoutine:
      return "It deleted a routine\n";
    case v1::RequestAnswer::KIND_NOT_SET:
      break;
  }
  return "It was a call that this version does not know.\n";
}

}  // namespace steadyhand::cli
