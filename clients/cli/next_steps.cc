#include "clients/cli/next_steps.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"
#include "services/lib/session/retry.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {

std::string HowToResolve(const std::string& session, const HistoryOptions& where) {
  const std::string command =
      SuggestCommand(where.local ? "resolve --local" : "resolve", where.location, session);
  return "Look in the application whether it was posted, and then say so:\n" +
         FormatTable({{command + " --posted", "# it took effect"},
                      {command + " --not-posted", "# it did not, and may be retried"}});
}

std::string HowToRun(const v1::Routine& routine, const std::string& id,
                     const HistoryOptions& where) {
  // The recorded values are left out, or whoever pasted this would do the same work twice.
  std::string command = absl::StrCat(
      "  ", InvokedAs(), " run", where.local && where.location.dir.empty() ? " --local" : "",
      where.location.dir.empty() ? "" : " --dir " + ShellWord(where.location.dir), " --routine ",
      ShellWord(id));
  for (const auto& [name, value] :
       Labels(routine.parameters().begin(), routine.parameters().end())) {
    absl::StrAppend(&command, " --value ", ShellWord(name), "=VALUE");
  }
  for (const v1::Secret& secret : routine.spec().secrets()) {
    absl::StrAppend(&command, " --secret ", ShellWord(secret.name()), "=@FILE");
  }
  return absl::StrCat("To run it",
                      routine.spec().secrets().empty() ? "" : " (a mounted secret needs no flag)",
                      ":\n", command, "\n");
}

std::string HowToSaveRepair(const v1::Session& session, const HistoryOptions& where) {
  if (session.routine_doubt().empty() || session.state() != v1::SESSION_STATE_SUCCEEDED ||
      session.result().verification() <= v1::VERIFICATION_UNVERIFIED || session.images_expired()) {
    return "";
  }
  const std::string verb = absl::StrCat("routine save ", where.local ? "--local " : "",
                                        ShellWord(session.spec().routine().name()));
  return absl::StrCat(
      "If later runs will meet the same screens, save this one as the next version:\n",
      SuggestCommand(verb, where.location, session.name()), "\n");
}

std::string NextSteps(const v1::Session& session, const HistoryOptions& where) {
  if (IsInDoubt(session)) return HowToResolve(session.name(), where);
  if (session.state() == v1::SESSION_STATE_SUCCEEDED) return HowToSaveRepair(session, where);
  // A retry needs a stack that stays up.
  if (where.local || !CheckRetry(session, session.spec()).ok()) return "";
  return absl::StrCat("To try again:\n", SuggestCommand("retry", where.location, session.name()),
                      "\n");
}

}  // namespace steadyhand::cli
