#include "clients/cli/records/retry.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/long_call.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/records/edit.h"
#include "services/lib/base/reasons.h"
#include "services/lib/session/retry.h"

namespace steadyhand::cli {
namespace {

absl::Status PrintOutcome(const RetryOptions& options, const v1::RetryOutcome& outcome) {
  if (options.json) return PrintJson(outcome);
  std::string why = outcome.message();
  if (why.starts_with(outcome.session() + " ")) why.replace(0, outcome.session().size(), "it");
  const std::string line =
      outcome.retry().empty()
          ? absl::StrCat("Refused ", outcome.session(), ": ", why)
          : absl::StrCat("Queued ", outcome.retry(), " as the retry of ", outcome.session(), ".");
  std::cout << OneLine(line, std::string::npos) << '\n';
  return absl::OkStatus();
}

absl::Status NameRequestId(const absl::Status& status, const std::string& id) {
  if (!IsTransient(status)) return status;
  return absl::UnavailableError(absl::StrCat(status.message(), "\nIt may have taken effect. See: ",
                                             InvokedAs(), " request ", ShellWord(id)));
}

absl::StatusOr<ExitCode> RetryOne(const RetryOptions& options, EditMaker& maker) {
  v1::RetrySessionRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const Planner planner(target);
  if (maker.NeedsSession()) {
    ASSIGN_OR_RETURN(const v1::Session first, ReadSession(planner, request.name()));
    RETURN_IF_ERROR(maker.Fit(first));
  }
  *request.mutable_edit() = maker.edit();
  request.set_request_id(RequestIdOr(options.request_id));
  const absl::StatusOr<v1::Session> retry = planner.Call(&Planner::Stub::RetrySession, request);
  v1::RetryOutcome outcome;
  outcome.set_session(request.name());
  outcome.set_reason(ReasonOf(retry.status()));
  outcome.set_message(std::string(retry.status().message()));
  if (retry.ok()) {
    outcome.set_retry(retry->name());
  } else if (!absl::IsFailedPrecondition(retry.status()) &&
             outcome.reason() != reasons::kBusinessKeyTaken) {
    return NameRequestId(retry.status(), request.request_id());
  }
  RETURN_IF_ERROR(PrintOutcome(options, outcome));
  if (!options.json && outcome.reason() == reasons::kSessionInDoubt) {
    std::cout << HowToResolve(request.name(), options);
  }
  return retry.ok() ? ExitCode::kSucceeded : ExitCode::kFailed;
}

absl::StatusOr<ExitCode> RetryPages(const RetryOptions& options, const Planner& planner,
                                    v1::RetrySessionsRequest request) {
  const std::string id = RequestIdOr(options.request_id);
  int64_t queued = 0;
  int64_t refused = 0;
  for (int page = 1; page == 1 || !request.page_token().empty(); ++page) {
    request.set_request_id(PageRequestId(id, page));
    // A page may outlast one call, and the next goes on where that stopped.
    const auto answer =
        planner.Call(&Planner::Stub::RetrySessions, request, {.time = absl::Minutes(1)});
    RETURN_IF_ERROR(NameRequestId(answer.status(), request.request_id()));
    for (const v1::RetryOutcome& outcome : answer->outcomes()) {
      ++(outcome.retry().empty() ? refused : queued);
      RETURN_IF_ERROR(PrintOutcome(options, outcome));
    }
    std::cout.flush();
    request.set_page_token(answer->next_page_token());
  }
  Note(absl::StrCat(FormatCount(queued), " queued, ", FormatCount(refused), " refused."));
  return refused == 0 ? ExitCode::kSucceeded : ExitCode::kFailed;
}

absl::StatusOr<ExitCode> RetryMany(const RetryOptions& options, const EditMaker& maker) {
  v1::RetrySessionsRequest request;
  v1::SessionFilter& filter = *request.mutable_filter();
  ASSIGN_OR_RETURN(filter, MakeBatchFilter(options));
  if (filter.ByteSizeLong() == 0) {
    return absl::InvalidArgumentError(
        "say what to retry: a session, or a filter such as --failure, --label or --state failed");
  }
  // As the recorder does, so that the count is of the same sessions.
  filter.set_unretried(true);
  if (filter.states().empty()) filter.add_states(v1::SESSION_STATE_FAILED);
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const auto inspect = [&](const v1::Session& first) {
    const v1::SessionSpec& changes = maker.edit().changes();
    const absl::Status allowed =
        CheckRetry(first, changes.goals().empty() ? first.spec() : changes);
    if (!allowed.ok() && options.dry_run)
      Note(absl::StrCat("Would be refused: ", allowed.message()));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool confirmed, ConfirmBatch(options, filter, "retry $0", inspect));
  if (!confirmed) return ExitCode::kSucceeded;
  *request.mutable_edit() = maker.edit();
  return RetryPages(options, Planner(target), std::move(request));
}

}  // namespace

absl::StatusOr<ExitCode> RetrySessions(const RetryOptions& options) {
  ASSIGN_OR_RETURN(EditMaker maker, EditMaker::Read(options.changes, options.clear));
  return options.session.empty() ? RetryMany(options, maker) : RetryOne(options, maker);
}

}  // namespace steadyhand::cli
