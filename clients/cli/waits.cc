#include "clients/cli/waits.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

struct Wording {
  const char* need;
  const char* question;
  // The flags of `respond` for each answer, and what they do.
  const char* yes_flags;
  const char* yes;
  // Null if every response means the same.
  const char* no;
};

Wording WordingOf(v1::WaitKind kind) {
  switch (kind) {
    case v1::WAIT_KIND_APPROVAL:
      return {"an approval", "Approve?", "--yes", "approves", "refuses"};
    case v1::WAIT_KIND_QUESTION:
      return {"an answer", "Your answer (nothing declines):", "--text TEXT", "answers", "declines"};
    case v1::WAIT_KIND_TOOL_CALL:
      return {"a tool's result", "The tool's result (nothing reports an error):", "--text TEXT",
              "gives the result", "reports an error"};
    case v1::WAIT_KIND_CHECK:
      return {"a check", "Is that so?", "--yes", "passes the check", "fails it"};
    case v1::WAIT_KIND_COMMIT:
      return {"a person to check a commit", "Did it take effect?", "--yes", "it took effect",
              "it did not, and the session ends"};
    case v1::WAIT_KIND_BLOCKED:
      return {"leave to go on", "Let the model try again?", "--yes", "lets the model try again",
              "ends the session"};
    case v1::WAIT_KIND_FOLLOW_UP:
      return {"further goals", "The next task (nothing ends the session):", "--goal TASK",
              "carries on", "ends the session"};
    case v1::WAIT_KIND_HELD:
      return {"a person to look at the desktop", "Press Enter to let the session end:", "--yes",
              "lets the session end", nullptr};
    default:
      return {"a response", "Yes or no?", "--yes", "says yes", "says no"};
  }
}

}  // namespace

std::string Describe(const v1::OpenWait& wait) {
  std::string text = absl::StrCat("Waiting for ", WordingOf(wait.kind()).need, " (wait ", wait.id(),
                                  "), until ", FormatLocalTime(FromProto(wait.expire_time())), "\n",
                                  BehindMargin("  ? ", wait.prompt()));
  if (wait.has_tool_call()) {
    text += BehindMargin("  ? ", wait.tool_call().name() + " " + wait.tool_call().input());
  }
  for (const v1::Action& action : wait.actions()) {
    text += BehindMargin("  - ", DescribeInFull(action));
  }
  if (wait.exclude_requester()) text += "  The session's creator may not respond.\n";
  return text;
}

std::string DescribeDelay(const v1::Session& session) {
  if (session.state() == v1::SESSION_STATE_QUEUED) return "Waiting in the queue.\n";
  std::string text;
  if (!session.controller().empty()) {
    text = absl::StrCat(OneLine(session.controller(), std::string::npos), " has the controls.\n");
  }
  for (const v1::OpenWait& wait : session.waits()) text += Describe(wait);
  return text;
}

bool AsksForText(const v1::OpenWait& wait) {
  return wait.kind() == v1::WAIT_KIND_QUESTION || wait.kind() == v1::WAIT_KIND_TOOL_CALL ||
         wait.kind() == v1::WAIT_KIND_FOLLOW_UP || wait.kind() == v1::WAIT_KIND_HELD;
}

std::string QuestionFor(const v1::OpenWait& wait) {
  return absl::StrCat(WordingOf(wait.kind()).question, AsksForText(wait) ? " " : " [yes/no] ");
}

std::string HowToRespond(const std::string& session, const v1::OpenWait& wait,
                         const Location& location) {
  const std::string command =
      absl::StrCat(SuggestCommand("respond", location, session), " ", wait.id(), " ");
  const Wording wording = WordingOf(wait.kind());
  std::vector<std::vector<std::string>> rows;
  rows.push_back({command + wording.yes_flags, absl::StrCat("# ", wording.yes)});
  if (wording.no != nullptr) rows.push_back({command + "--no", absl::StrCat("# ", wording.no)});
  return "To respond:\n" + FormatTable(rows);
}

}  // namespace steadyhand::cli
