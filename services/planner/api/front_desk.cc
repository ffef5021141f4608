#include "services/planner/api/front_desk.h"

#include <absl/strings/ascii.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/lib/session/requests.h"
#include "services/planner/api/responses.h"
#include "services/planner/journal/session_key.h"
#include "services/planner/settings/spec.h"

namespace steadyhand::planner {

absl::Status FrontDesk::CheckSelector(const v1::SessionSelector& selector) const {
  RETURN_IF_ERROR(CheckLabels(selector.labels()));
  return selector.pool().empty() ? absl::OkStatus()
                                 : surroundings_.settings.CheckPool(selector.pool());
}

absl::StatusOr<v1::Session> FrontDesk::Handle(const Caller& caller,
                                              const v1::GetSessionRequest& request) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  return surroundings_.journal.ReadSession(MakeKey(caller.key.tenant(), request.name()));
}

absl::StatusOr<v1::Session> FrontDesk::Handle(const Caller& caller,
                                              const v1::RespondRequest& request) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  ASSIGN_OR_RETURN(const v1::Session session,
                   surroundings_.journal.ReadSession(MakeKey(envelope.tenant(), request.name())));
  const absl::StatusOr<v1::RespondRequest> resolved =
      ResolveResponse(request, session, caller.key, surroundings_.settings);
  *envelope.mutable_respond() = resolved.value_or(request);
  RETURN_IF_ERROR(VaultOf(surroundings_, caller, request.name())
                      .SealWords(session.spec(), *envelope.mutable_respond()->mutable_response(),
                                 *envelope.mutable_request_digest()));
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer,
                   Submit(surroundings_.journal, envelope, resolved.status()));
  return answer.respond();
}

absl::StatusOr<v1::Session> FrontDesk::Handle(const Caller& caller,
                                              const v1::SendMessageRequest& request) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  if (absl::StripAsciiWhitespace(request.text()).empty())
    return absl::InvalidArgumentError("the text is empty");
  RETURN_IF_ERROR(CheckCallersText("text", request.text()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  ASSIGN_OR_RETURN(const v1::Session session,
                   surroundings_.journal.ReadSession(MakeKey(envelope.tenant(), request.name())));
  v1::MessageReceived words;
  words.set_text(request.text());
  RETURN_IF_ERROR(VaultOf(surroundings_, caller, request.name())
                      .SealWords(session.spec(), words, *envelope.mutable_request_digest()));
  *envelope.mutable_send_message() = request;
  envelope.mutable_send_message()->set_text(words.text());
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, surroundings_.journal.Submit(envelope));
  return answer.send_message();
}

absl::StatusOr<v1::Session> FrontDesk::Handle(const Caller& caller,
                                              const v1::CancelSessionRequest& request) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  RETURN_IF_ERROR(CheckRemark("reason", request.reason()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  *envelope.mutable_cancel_session() = request;
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, surroundings_.journal.Submit(envelope));
  return answer.cancel_session();
}

absl::StatusOr<v1::CancelSessionsResponse> FrontDesk::Handle(
    const Caller& caller, const v1::CancelSessionsRequest& request) {
  if (request.selector().pool().empty() && request.selector().labels().empty()) {
    return absl::InvalidArgumentError("the selector must name a pool or a label");
  }
  RETURN_IF_ERROR(CheckRemark("reason", request.reason()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  *envelope.mutable_cancel_sessions() = request;
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer,
                   Submit(surroundings_.journal, envelope, CheckSelector(request.selector())));
  return answer.cancel_sessions();
}

absl::StatusOr<v1::Brake> FrontDesk::Handle(const Caller& caller,
                                            const v1::PauseQueueRequest& request) {
  if (request.after_failures() < 0) return absl::InvalidArgumentError("after_failures is negative");
  RETURN_IF_ERROR(CheckRemark("reason", request.reason()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  *envelope.mutable_pause_queue() = request;
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer,
                   Submit(surroundings_.journal, envelope, CheckSelector(request.selector())));
  return answer.pause_queue();
}

absl::StatusOr<v1::Brake> FrontDesk::Handle(const Caller& caller,
                                            const v1::ResumeQueueRequest& request) {
  // The pool is not checked, so that a brake can outlive it and still be removed.
  RETURN_IF_ERROR(CheckLabels(request.selector().labels()));
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  *envelope.mutable_resume_queue() = request;
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, surroundings_.journal.Submit(envelope));
  return answer.resume_queue();
}

absl::StatusOr<v1::ListBrakesResponse> FrontDesk::Handle(const Caller& caller,
                                                         const v1::ListBrakesRequest& /*request*/) {
  return surroundings_.journal.ReadBrakes(caller.key.tenant());
}

absl::StatusOr<v1::ListPoolsResponse> FrontDesk::Handle(const Caller& caller,
                                                        const v1::ListPoolsRequest& /*request*/) {
  ASSIGN_OR_RETURN(wire::CountQueuedResponse counts,
                   surroundings_.journal.CountQueued(caller.key.tenant()));
  const std::vector<Pools::Member> members = surroundings_.pools.Members();
  v1::ListPoolsResponse response;
  for (const wire::PoolConfig& configured : surroundings_.settings.config.pools()) {
    v1::Pool& pool = *response.add_pools();
    pool.set_name(configured.name());
    pool.set_queued_sessions((*counts.mutable_queued())[pool.name()]);
    for (const Pools::Member& member : members) {
      if (member.pool != pool.name()) continue;
      v1::PoolMember& executor = *pool.add_executors();
      executor.set_address(member.link->address());
      executor.set_state(member.status.state());
      *executor.mutable_screen_size() = member.status.screen_size();
      executor.set_problem(member.status.problem());
      *executor.mutable_capabilities() = member.status.capabilities();
      if (member.status.session().tenant() == caller.key.tenant()) {
        executor.set_session(member.status.session().name());
      }
    }
  }
  return response;
}

absl::StatusOr<v1::RequestAnswer> FrontDesk::Handle(const Caller& caller,
                                                    const v1::LookUpRequestRequest& request) {
  if (request.request_id().empty()) return absl::InvalidArgumentError("request_id is empty");
  RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  wire::FindAnswerRequest find;
  find.set_tenant(caller.key.tenant());
  find.set_request_id(request.request_id());
  ASSIGN_OR_RETURN(v1::RequestAnswer answer, surroundings_.journal.FindAnswer(find));
  if (answer.has_create_key() || answer.has_revoke_key()) {
    RETURN_IF_ERROR(auth::CheckRole(caller.key, v1::ROLE_ADMIN, "a request about a key"));
  }
  return answer;
}

}  // namespace steadyhand::planner
