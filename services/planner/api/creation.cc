#include "services/planner/api/creation.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/lib/session/retry.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/journal/session_key.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/pool/needs.h"
#include "services/planner/routines/run.h"
#include "services/planner/screenshots/inspector.h"
#include "services/planner/settings/spec.h"
#include "services/planner/settings/spec_edit.h"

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

// All but the id and the trace of a new session's first event. `first` is the session of which it
// is a retry, or null.
absl::StatusOr<v1::SessionCreated> Prepare(const Surroundings& surroundings, const Vault& vault,
                                           const std::string& tenant, v1::SessionSpec spec,
                                           const v1::Session* first, std::string& sealed_secrets) {
  v1::SessionCreated created;
  if (first != nullptr) {
    RETURN_IF_ERROR(CheckRetry(*first, spec));
    created.set_retry_of(first->name());
  }
  v1::Routine routine;
  if (spec.has_routine()) {
    ASSIGN_OR_RETURN(routine, surroundings.journal.ReadRoutine(tenant, spec.routine().name(),
                                                               spec.routine().version()));
    RETURN_IF_ERROR(CheckValues(routine, spec.routine()));
    spec.mutable_routine()->set_version(routine.version());
    // A retry's spec has been through this before.
    if (first == nullptr) {
      ASSIGN_OR_RETURN(spec, SpecOfRun(routine, spec));
    }
  }
  ASSIGN_OR_RETURN(sealed_secrets, vault.Deposit(spec));
  ASSIGN_OR_RETURN(*created.mutable_spec(), ResolveSpec(spec, surroundings.settings, tenant));
  RETURN_IF_ERROR(CheckCanRun(surroundings, created.spec()));
  if (spec.has_routine()) {
    ASSIGN_OR_RETURN(*created.mutable_routine_steps(), StepsOfRun(routine, created.spec()));
  }
  const std::vector<v1::Policy> policies = surroundings.settings.PoliciesOf(tenant);
  created.mutable_operator_policies()->Add(policies.begin(), policies.end());
  return created;
}

absl::StatusOr<v1::Session> Queue(const Surroundings& surroundings, const Caller& caller,
                                  const v1::CreateSessionRequest& request,
                                  const v1::Session* first) {
  const std::string name = NewSessionName();
  const Vault vault = VaultOf(surroundings, caller, name);
  // The digest must not hold a secret's value. What is wrong with one is found again below.
  v1::CreateSessionRequest scrubbed = request;
  vault.Deposit(*scrubbed.mutable_spec()).IgnoreError();
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, scrubbed));
  if (first != nullptr) {
    envelope.set_request_digest(Sha256Hex(envelope.request_digest() + first->name()));
  }
  wire::NewSession& session = *envelope.mutable_create_session();
  absl::StatusOr<v1::SessionCreated> created =
      Prepare(surroundings, vault, envelope.tenant(), request.spec(), first,
              *session.mutable_sealed_secrets());
  if (created.ok()) {
    created->set_request_id(envelope.request_id());
    created->set_traceparent(caller.traceparent);
    session.set_first_event(FirstEvent(name, envelope.actor(), *created));
    session.set_max_queued(surroundings.settings.LimitsOf(envelope.tenant()).max_queued());
  }
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer,
                   Submit(surroundings.journal, envelope, created.status()));
  return answer.create_session();
}

// A filter may pick sessions that never declared one of the edit's secrets, and whose model could
// then type it anywhere. They get only the rest, unless the edit replaces all secrets.
absl::StatusOr<v1::SpecEdit> WithOwnSecrets(const Surroundings& surroundings, const Caller& caller,
                                            const std::string& name, v1::SpecEdit edit) {
  if (edit.changes().secrets().empty() || std::ranges::count(edit.clear(), "secrets") > 0)
    return edit;
  const absl::StatusOr<v1::Session> first =
      surroundings.journal.ReadSession(MakeKey(caller.key.tenant(), name));
  if (IsTransient(first.status())) return first.status();
  auto& secrets = *edit.mutable_changes()->mutable_secrets();
  const auto is_foreign = [&](const v1::Secret& secret) {
    return !first.ok() ||
           std::ranges::count(first->spec().secrets(), secret.name(), &v1::Secret::name) == 0;
  };
  secrets.erase(std::remove_if(secrets.begin(), secrets.end(), is_foreign), secrets.end());
  return edit;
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
  const absl::StatusOr<v1::Session> first =
      surroundings.journal.ReadSession(MakeKey(caller.key.tenant(), request.name()));
  if (absl::IsNotFound(first.status()) && !request.request_id().empty()) {
    // It may have been deleted since this request was first made.
    wire::FindAnswerRequest find;
    find.set_tenant(caller.key.tenant());
    find.set_request_id(request.request_id());
    const absl::StatusOr<v1::RequestAnswer> answer = surroundings.journal.FindAnswer(find);
    if (IsTransient(answer.status())) return answer.status();
    if (answer.ok() && answer->create_session().retry_of() == request.name()) {
      return answer->create_session();
    }
  }
  RETURN_IF_ERROR(first.status());
  const v1::RoutineRun& run = request.edit().changes().routine();
  if (!run.name().empty() || run.version() != 0 || !run.values().empty()) {
    return absl::InvalidArgumentError(
        "a retry keeps its routine and that one's values, which its goals and checks name too. "
        "Clear routine to leave the work to the model, or create a new session");
  }
  v1::CreateSessionRequest creation;
  creation.set_request_id(request.request_id());
  ASSIGN_OR_RETURN(*creation.mutable_spec(), Edited(first->spec(), request.edit()));
  return Queue(surroundings, caller, creation, &*first);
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
  for (v1::RetryOutcome& outcome : *answer.mutable_retry_sessions()->mutable_outcomes()) {
    one.set_name(outcome.session());
    ASSIGN_OR_RETURN(*one.mutable_edit(),
                     WithOwnSecrets(surroundings, caller, one.name(), request.edit()));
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
