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

std::string NextSteps(const v1::Session& session, const HistoryOptions& where) {
  if (IsInDoubt(session)) return HowToResolve(session.name(), where);
  // A retry needs a stack that stays up.
  if (where.local || !CheckRetry(session, session.spec()).ok()) return "";
  return absl::StrCat("To try again:\n", SuggestCommand("retry", where.location, session.name()),
                      "\n");
}

}  // namespace steadyhand::cli
