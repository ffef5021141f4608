#include "clients/cli/records/resolve.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/next_steps.h"
#include "services/lib/base/reasons.h"

namespace steadyhand::cli {
namespace {

template <typename Request>
Request ResolvingRequest(const ResolveOptions& options) {
  Request request;
  request.set_commit(options.posted ? v1::COMMIT_COMMITTED : v1::COMMIT_NOT_COMMITTED);
  request.set_note(options.note);
  request.set_request_id(RequestIdOr(options.request_id));
  return request;
}

void PrintResolved(const std::string& name, v1::Commit commit) {
  std::cout << "Resolved " << Printable(name) << " as " << DescribeFinding(commit) << ".\n";
}

absl::Status ResolveOne(const ResolveOptions& options) {
  auto request = ResolvingRequest<v1::ResolveSessionRequest>(options);
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  return WithItsRecorder(options, request.name(), [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const auto session, recorder.Call(&Recorder::Stub::ResolveSession, request));
    if (options.json) return PrintJson(session);
    PrintResolved(session.name(), request.commit());
    std::cout << NextSteps(session, options);
    return absl::OkStatus();
  });
}

absl::Status ResolvePages(const ResolveOptions& options, const Recorder& recorder,
                          v1::ResolveSessionsRequest request) {
  const std::string id = request.request_id();
  for (int page = 1; page == 1 || !request.page_token().empty(); ++page) {
    request.set_request_id(PageRequestId(id, page));
    ASSIGN_OR_RETURN(auto answer, recorder.Call(&Recorder::Stub::ResolveSessions, request));
    request.set_page_token(answer.next_page_token());
    answer.clear_next_page_token();
    if (options.json) {
      RETURN_IF_ERROR(PrintJson(answer));
    } else {
      for (const std::string& name : answer.sessions()) PrintResolved(name, request.commit());
    }
    std::cout.flush();
  }
  return absl::OkStatus();
}

absl::Status ResolveMany(const ResolveOptions& options) {
  auto request = ResolvingRequest<v1::ResolveSessionsRequest>(options);
  v1::SessionFilter& filter = *request.mutable_filter();
  ASSIGN_OR_RETURN(filter, MakeBatchFilter(options));
  filter.clear_in_doubt();
  if (filter.ByteSizeLong() == 0) {
    return absl::InvalidArgumentError(
        "say what to resolve: a session, or a filter such as --label or --since that narrows the "
        "review list to those that you have looked into");
  }
  filter.set_in_doubt(true);
  ASSIGN_OR_RETURN(
      const bool confirmed,
      ConfirmBatch(options, filter, "resolve $0 as " + DescribeFinding(request.commit()),
                   [](const v1::Session&) { return absl::OkStatus(); }));
  if (!confirmed) return absl::OkStatus();
  return WithEveryRecorder(
      options, [&](const Recorder& recorder) { return ResolvePages(options, recorder, request); });
}

}  // namespace

absl::StatusOr<ExitCode> Resolve(const ResolveOptions& options) {
  if (options.posted == options.not_posted) {
    return absl::InvalidArgumentError("say what you found: --posted or --not-posted");
  }
  absl::Status status = options.session.empty() ? ResolveMany(options) : ResolveOne(options);
  if (status.ok()) return ExitCode::kSucceeded;
  const std::string reason = ReasonOf(status);
  if (reason != reasons::kNotInDoubt && reason != reasons::kAlreadyRetried) return status;
  Note(absl::StrCat("steadyhand: ", status.message()));
  return ExitCode::kFailed;
}

}  // namespace steadyhand::cli
