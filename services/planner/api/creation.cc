#include "services/planner/api/creation.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/lib/session/retry.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/journal/session_key.h"
#include "services/planner/pool/needs.h"
#include "services/planner/screenshots/inspector.h"
#include "services/planner/settings/spec.h"
#include "services/planner/settings/spec_edit.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

// By what its executors say, or while none does, by the configuration.
absl::Status CheckPoolServes(const Surroundings& surroundings, const v1::SessionSpec& spec) {
  if (spec.mode() == v1::MODE_PREDICT) {
    if (!HasTool(spec, v1::TOOL_TARGETS) || Inspector::CanReadWords()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "TOOL_TARGETS in a predict session needs the program tesseract beside the planner");
  }
  bool reported = false;
  for (const Pools::Member& member : surroundings.pools.Members()) {
    if (member.pool != spec.desktop().pool()) continue;
    RETURN_IF_ERROR(CheckNeeds(spec, member.status.capabilities()));
    reported = reported || !member.status.capabilities().empty();
  }
  const auto& pools = surroundings.settings.config.pools();
  const auto pool = std::ranges::find(pools, spec.desktop().pool(), &wire::PoolConfig::name);
  return reported || pool == pools.end() ? absl::OkStatus()
                                         : CheckNeeds(spec, pool->capabilities());
}

absl::Status CheckCanRun(const Surroundings& surroundings, const v1::SessionSpec& spec) {
  // A fallback that lacks its key should not come to light in an outage.
  for (const std::string& id : {spec.model().id(), spec.model().fallback_id()}) {
    const absl::StatusOr<wire::ModelInfo> model = surroundings.settings.models.Find(id);
    if (model.ok()) RETURN_IF_ERROR(surroundings.providers.CheckUsable(*model));
  }
  return CheckPoolServes(surroundings, spec);
}

std::string FirstEvent(const std::string& name, const std::string& actor,
                       v1::SessionCreated created) {
  v1::Event event;
  event.set_session(name);
  event.set_sequence(1);
  *event.mutable_time() = ToProto(absl::Now());
  event.set_actor(actor);
  event.set_min_reader_version(kReaderVersion);
  *event.mutable_session_created() = std::move(created);
  return event.SerializeAsString();
}

// `first` is the session of which it is a retry, or null.
absl::StatusOr<v1::Session> Queue(const Surroundings& surroundings, const Caller& caller,
                                  v1::CreateSessionRequest request, const v1::Session* first) {
  const std::string name = NewSessionName();
  const Settings& settings = surroundings.settings;
  // First, so that neither the digest nor an error can hold a secret's value.
  const absl::StatusOr<std::string> sealed =
      VaultOf(surroundings, caller, name).Deposit(*request.mutable_spec());
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  v1::SessionCreated created;
  absl::Status validity;
  if (first != nullptr) {
    created.set_retry_of(first->name());
    envelope.set_request_digest(Sha256Hex(envelope.request_digest() + first->name()));
    validity = CheckRetry(*first, request.spec());
  }
  const absl::StatusOr<v1::SessionSpec> spec =
      sealed.ok() ? ResolveSpec(request.spec(), settings, envelope.tenant()) : sealed.status();
  validity.Update(spec.ok() ? CheckCanRun(surroundings, *spec) : spec.status());
  if (validity.ok()) {
    *created.mutable_spec() = *spec;
    created.set_request_id(envelope.request_id());
    created.set_traceparent(caller.traceparent);
    const std::vector<v1::Policy> policies = settings.PoliciesOf(envelope.tenant());
    created.mutable_operator_policies()->Add(policies.begin(), policies.end());
    wire::NewSession& session = *envelope.mutable_create_session();
    session.set_sealed_secrets(*sealed);
    session.set_first_event(FirstEvent(name, envelope.actor(), std::move(created)));
    session.set_max_queued(settings.LimitsOf(envelope.tenant()).max_queued());
  }
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer,
                   Submit(surroundings.journal, envelope, validity));
  return answer.create_session();
}

}  // namespace

Vault VaultOf(const Surroundings& surroundings, const Caller& caller, const std::string& session) {
  return {surroundings.settings.config.secrets(), MakeKey(caller.key.tenant(), session)};
}

absl::StatusOr<v1::Session> CreateSession(const Surroundings& surroundings, const Caller& caller,
                                          const v1::CreateSessionRequest& request) {
  return Queue(surroundings, caller, request, nullptr);
}

absl::StatusOr<v1::Session> RetrySession(const Surroundings& surroundings, const Caller& caller,
                                         const v1::RetrySessionRequest& request) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  ASSIGN_OR_RETURN(const v1::Session first,
                   surroundings.journal.ReadSession(MakeKey(caller.key.tenant(), request.name())));
  v1::CreateSessionRequest creation;
  creation.set_request_id(request.request_id());
  ASSIGN_OR_RETURN(*creation.mutable_spec(), Edited(first.spec(), request.edit()));
  return Queue(surroundings, caller, std::move(creation), &first);
}

absl::StatusOr<v1::RetrySessionsResponse> RetrySessions(const Surroundings& surroundings,
                                                        const Caller& caller,
                                                        const v1::RetrySessionsRequest& request) {
  RETURN_IF_ERROR(Edited({}, request.edit()).status());
  // The pick is the request's stored answer, and each retry has an id that follows from it. So a
  // repeat finishes the same page, and never retries a retry that has failed meanwhile.
  v1::RetrySessionsRequest pick = request;
  pick.clear_edit();
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, pick));
  *envelope.mutable_retry_sessions() = pick;
  ASSIGN_OR_RETURN(v1::RequestAnswer answer, surroundings.journal.Submit(envelope));
  v1::RetrySessionRequest one;
  *one.mutable_edit() = request.edit();
  for (v1::RetryOutcome& outcome : *answer.mutable_retry_sessions()->mutable_outcomes()) {
    one.set_name(outcome.session());
    one.set_request_id("retry-" + Sha256Hex(absl::StrCat(envelope.request_id(), " ", one.name())));
    const absl::StatusOr<v1::Session> retry = RetrySession(surroundings, caller, one);
    if (retry.ok()) {
      outcome.set_retry(retry->name());
      continue;
    }
    if (IsTransient(retry.status())) return retry.status();
    const std::string reason = ReasonOf(retry.status());
    outcome.set_reason(reason.empty() ? absl::StatusCodeToString(retry.status().code()) : reason);
    outcome.set_message(std::string(retry.status().message()));
  }
  return answer.retry_sessions();
}

}  // namespace steadyhand::planner
