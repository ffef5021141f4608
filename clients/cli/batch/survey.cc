#include "clients/cli/batch/survey.h"

#include <algorithm>
#include <map>
#include <thread>

#include <absl/strings/str_cat.h>

#include "clients/cli/batch/table/names.h"
#include "clients/cli/describe.h"
#include "clients/cli/long_call.h"
#include "clients/cli/records/sessions.h"
#include "services/lib/base/reasons.h"
#include "services/lib/session/batch_labels.h"

namespace steadyhand::cli::batch {
namespace {

constexpr size_t kCallsAtOnce = 8;

// The name of the row's first session. Empty if it has none.
absl::StatusOr<std::string> FindFirstSession(const Planner& planner, const Row& row,
                                             const Patience& patience) {
  v1::LookUpRequestRequest request;
  request.set_request_id(row.request_id);
  const auto answer = planner.Call(&Planner::Stub::LookUpRequest, request, patience);
  if (ReasonOf(answer.status()) == reasons::kRequestNotFound) return std::string();
  RETURN_IF_ERROR(answer.status());
  if (!answer->create_session().name().empty()) return answer->create_session().name();
  return absl::AlreadyExistsError("another kind of call has used the request id " + row.request_id);
}

// Each session that the batch has made of a row, with words for a person.
absl::StatusOr<std::map<std::string, std::string>> ListFirstSessions(const Options& options) {
  v1::SessionFilter filter;
  (*filter.mutable_labels())[kBatchLabel] = options.name;
  std::map<std::string, std::string> sessions;
  const auto take = [&](const v1::Session& session) {
    const auto& labels = session.spec().labels();
    if (session.retry_of().empty() && labels.contains(kBatchRowLabel)) {
      sessions[session.name()] =
          absl::StrCat("no row has the key ", table::Shown(labels.at(kBatchRowLabel)), " of ",
                       session.name(), ", ", DescribeState(session));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ForEachSession({.location = options.location}, filter, kAllSessions, take));
  return sessions;
}

// Returns the names of the rows' first sessions.
absl::StatusOr<std::vector<std::string>> SetStandings(const Planner& planner,
                                                      std::vector<Row>& rows,
                                                      const std::stop_token& stop) {
  std::vector<std::string> firsts(rows.size());
  const auto survey_share = [&](size_t share) -> absl::Status {
    for (size_t i = share; i < rows.size(); i += kCallsAtOnce) {
      if (stop.stop_requested())
        return absl::UnavailableError("interrupted. Nothing was submitted");
      ASSIGN_OR_RETURN(firsts[i], FindFirstSession(planner, rows[i], {.stop = stop}));
      if (firsts[i].empty()) continue;
      ASSIGN_OR_RETURN(rows[i].standing, ReadStanding(planner, firsts[i], {.stop = stop}));
    }
    return absl::OkStatus();
  };
  std::vector<absl::Status> statuses(kCallsAtOnce);
  std::vector<std::jthread> threads(kCallsAtOnce);
  for (size_t share = 0; share < kCallsAtOnce; ++share) {
    threads[share] = std::jthread([&, share] { statuses[share] = survey_share(share); });
  }
  threads.clear();
  for (const absl::Status& status : statuses) RETURN_IF_ERROR(status);
  return firsts;
}

}  // namespace

absl::StatusOr<Standing> ReadStanding(const Planner& planner, std::string name,
                                      const Patience& patience) {
  while (true) {
    absl::StatusOr<v1::Session> session = ReadSession(planner, name, patience);
    if (ReasonOf(session.status()) == reasons::kSessionNotFound) {
      Standing gone{
          .outcome = Outcome::kDeleted,
          .message = "It was submitted, and its session has been deleted or has expired."};
      gone.session.set_name(name);
      return gone;
    }
    RETURN_IF_ERROR(session.status());
    if (session->retried_by().empty()) return Standing::Of(*std::move(session));
    name = session->retried_by();
  }
}

absl::StatusOr<Standing> LookUp(const Planner& planner, const Row& row, const Patience& patience) {
  ASSIGN_OR_RETURN(const std::string first, FindFirstSession(planner, row, patience));
  if (first.empty()) return Standing();
  return ReadStanding(planner, first, patience);
}

absl::Status Survey(const Planner& planner, const Options& options, std::vector<Row>& rows,
                    const std::stop_token& stop) {
  if (options.accept_changes) return SetStandings(planner, rows, stop).status();
  // Listed first, or what another run submits meanwhile would seem to have no row.
  ASSIGN_OR_RETURN(auto unmatched, ListFirstSessions(options));
  ASSIGN_OR_RETURN(const std::vector<std::string> firsts, SetStandings(planner, rows, stop));
  for (const std::string& name : firsts) unmatched.erase(name);
  std::vector<std::string> changes;
  for (const Row& row : rows) {
    // Correcting a row that failed is no surprise.
    if (!row.IsEdited() || row.standing.CanBeRetried()) continue;
    changes.push_back(absl::StrCat(options.file, ":", row.line, ": its values are not those of ",
                                   row.standing.session.name(), ", ",
                                   WordsFor(row.standing.outcome)));
  }
  std::string advice = "An edited row is not submitted again.";
  if (const int64_t fresh = std::ranges::count(firsts, ""); fresh > 0 && !unmatched.empty()) {
    for (const auto& [name, words] : unmatched) changes.push_back(words);
    advice = absl::StrCat(
        "A row whose key has changed counts as new, and would be done twice. New rows: ", fresh,
        ".");
  }
  if (changes.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "nothing was submitted, because ", options.file, " differs from what the batch ",
      options.name, " has run:", ListSome(changes), "\n", advice,
      "\nA spreadsheet may have rewritten numbers or dates. Look at the rows that --dry-run ",
      "--accept-changes prints, and if they are right, pass --accept-changes."));
}

}  // namespace steadyhand::cli::batch
