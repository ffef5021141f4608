#include "clients/cli/creation.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/terminal.h"
#include "services/local/stack/stack.h"

namespace steadyhand::cli {

absl::StatusOr<v1::Session> CreateSession(const Planner& planner, const v1::SessionSpec& spec,
                                          const std::string& request_id,
                                          const std::stop_token& stop) {
  constexpr absl::Duration kCreatePatience = absl::Seconds(10);
  if (stop.stop_requested()) return absl::CancelledError("interrupted before the session began");
  v1::CreateSessionRequest request;
  *request.mutable_spec() = spec;
  request.set_request_id(request_id);
  auto session = planner.Call(&Planner::Stub::CreateSession, request, {kCreatePatience, stop});
  if (absl::StartsWith(session.status().message(), "routine.values")) {
    return absl::InvalidArgumentError(absl::StrCat(
        session.status().message(), "\nGive each parameter by --value NAME=VALUE. `routine show ",
        ShellWord(spec.routine().name()), "` lists them."));
  }
  if (!IsTransient(session.status())) return session;
  return absl::UnavailableError(absl::StrCat(
      session.status().message(), "\nTo try again with no risk of a second session, pass ",
      "--request-id ", ShellWord(request_id)));
}

absl::Status CancelLeftovers(const Planner& planner) {
  v1::CancelSessionsRequest request;
  request.mutable_selector()->set_pool(local::Stack::kPool);
  request.set_reason("its local run was stopped");
  request.set_request_id(RequestIdOr(""));
  return planner.Call(&Planner::Stub::CancelSessions, request).status();
}

}  // namespace steadyhand::cli
