#include "clients/cli/control.h"

#include <iostream>

#include "clients/cli/answers.h"
#include "clients/cli/connection.h"
#include "clients/cli/describe.h"
#include "clients/cli/follower.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/terminal.h"
#include "clients/cli/waits.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {
namespace {

template <typename Method, typename Request>
auto Ask(const ControlOptions& options, Method method, const Request& request)
    -> decltype(std::declval<Planner>().Call(method, request)) {
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  return Planner(target).Call(method, request);
}

template <typename Answer>
absl::Status Print(const ControlOptions& options, const absl::StatusOr<Answer>& answer) {
  if (!answer.ok()) return answer.status();
  if (options.json) return PrintJson(*answer);
  std::cout << Format(*answer);
  return absl::OkStatus();
}

// A request that changes state for the sessions that the options pick.
template <typename Request>
absl::StatusOr<Request> SelectingRequest(const ControlOptions& options) {
  ASSIGN_OR_RETURN(const Labels labels, ParseLabels(options.labels));
  Request request;
  request.mutable_selector()->set_pool(options.pool);
  request.mutable_selector()->mutable_labels()->insert(labels.begin(), labels.end());
  request.set_request_id(RequestIdOr(options.request_id));
  return request;
}

absl::StatusOr<v1::Session> FetchSession(const ControlOptions& options) {
  v1::GetSessionRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  return Ask(options, &Planner::Stub::GetSession, request);
}

absl::Status CancelOne(const ControlOptions& options) {
  v1::CancelSessionRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  request.set_reason(options.reason);
  request.set_request_id(RequestIdOr(options.request_id));
  ASSIGN_OR_RETURN(const v1::Session session, Ask(options, &Planner::Stub::CancelSession, request));
  if (options.json) return PrintJson(session);
  if (HasEnded(session)) {
    std::cout << request.name() << " has ended: " << DescribeState(session) << ".\n";
  } else {
    std::cout << "Asked " << request.name() << " to stop.\n";
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status GetSession(const ControlOptions& options) {
  ASSIGN_OR_RETURN(const v1::Session session, FetchSession(options));
  if (options.json) return PrintJson(session);
  std::cout << Format(session);
  for (const v1::OpenWait& wait : session.waits()) {
    std::cout << HowToRespond(session.name(), wait, options.location);
  }
  std::cout << NextSteps(session, {.location = options.location});
  return absl::OkStatus();
}

absl::StatusOr<ExitCode> WatchSession(const ControlOptions& options) {
  // A wrong address is reported at once, not after the time to reconnect.
  ASSIGN_OR_RETURN(const v1::Session session, FetchSession(options));
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const Planner planner(target);
  Follower follower(planner, options.location, session.name(), options.json);
  RETURN_IF_ERROR(follower.Follow(options.reconnect_time, {.timeout = absl::InfiniteDuration()}));
  if (options.json) RETURN_IF_ERROR(PrintJson(follower.session()));
  if (!options.json)
    std::cout << HowToSaveRepair(follower.session(), {.location = options.location});
  return ExitCodeOf(follower.session());
}

absl::Status Respond(const ControlOptions& options) {
  if (!options.yes && !options.no && options.text.empty() && options.goals.empty() &&
      options.response_file.empty()) {
    return absl::InvalidArgumentError("say how to respond: --yes, --no, --text, --goal or -f");
  }
  v1::RespondRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  request.set_wait_id(options.wait_id);
  request.set_request_id(RequestIdOr(options.request_id));
  v1::Response& response = *request.mutable_response();
  if (const std::string& file = options.response_file; !file.empty()) {
    RETURN_IF_ERROR(config::ReadProtoFile(InputPath(file), response));
  }
  if (options.yes || options.no)
    response.set_decision(options.yes ? v1::DECISION_YES : v1::DECISION_NO);
  if (!options.text.empty()) response.set_text(options.text);
  for (const std::string& task : options.goals) response.add_goals()->set_task(task);
  ASSIGN_OR_RETURN(const v1::Session session, Ask(options, &Planner::Stub::Respond, request));
  if (options.json) return PrintJson(session);
  std::cout << "Responded to wait " << request.wait_id() << " of " << request.name() << ".\n";
  return absl::OkStatus();
}

absl::Status SendMessage(const ControlOptions& options) {
  v1::SendMessageRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  request.set_text(options.text);
  request.set_request_id(RequestIdOr(options.request_id));
  ASSIGN_OR_RETURN(const v1::Session session, Ask(options, &Planner::Stub::SendMessage, request));
  if (options.json) return PrintJson(session);
  std::cout << "Sent the message to " << request.name() << ".\n";
  return absl::OkStatus();
}

absl::Status CancelSessions(const ControlOptions& options) {
  if (!options.session.empty()) return CancelOne(options);
  if (options.pool.empty() && options.labels.empty()) {
    return absl::InvalidArgumentError("say what to cancel: a session, --pool or --label");
  }
  ASSIGN_OR_RETURN(auto request, SelectingRequest<v1::CancelSessionsRequest>(options));
  request.set_reason(options.reason);
  return Print(options, Ask(options, &Planner::Stub::CancelSessions, request));
}

absl::Status PauseQueue(const ControlOptions& options) {
  ASSIGN_OR_RETURN(auto request, SelectingRequest<v1::PauseQueueRequest>(options));
  request.set_reason(options.reason);
  request.set_after_failures(options.after_failures);
  return Print(options, Ask(options, &Planner::Stub::PauseQueue, request));
}

absl::Status ResumeQueue(const ControlOptions& options) {
  ASSIGN_OR_RETURN(auto request, SelectingRequest<v1::ResumeQueueRequest>(options));
  request.set_disarm(options.disarm);
  return Print(options, Ask(options, &Planner::Stub::ResumeQueue, request));
}

absl::Status ListBrakes(const ControlOptions& options) {
  return Print(options, Ask(options, &Planner::Stub::ListBrakes, v1::ListBrakesRequest()));
}

absl::Status ListPools(const ControlOptions& options) {
  return Print(options, Ask(options, &Planner::Stub::ListPools, v1::ListPoolsRequest()));
}

absl::Status LookUpRequest(const ControlOptions& options) {
  v1::LookUpRequestRequest request;
  request.set_request_id(options.request_id);
  return Print(options, Ask(options, &Planner::Stub::LookUpRequest, request));
}

}  // namespace steadyhand::cli
