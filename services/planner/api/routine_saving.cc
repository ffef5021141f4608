#include <absl/time/clock.h>

#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/lib/session/time.h"
#include "services/planner/api/creation.h"
#include "services/planner/journal/session_key.h"
#include "services/planner/routines/making.h"
#include "services/planner/secrets/sign_in.h"

namespace steadyhand::planner {
namespace {

absl::StatusOr<Precedent> ReadPrecedent(Journal& journal, const wire::SessionKey& key) {
  Precedent precedent;
  for (int64_t after = 0;;) {
    ASSIGN_OR_RETURN(const wire::ReadLogResponse page, journal.ReadLog(key, after));
    for (const v1::Event& event : page.events()) RETURN_IF_ERROR(precedent.Add(event));
    after += page.events_size();
    if (page.events().empty() || after >= page.last_sequence()) return precedent;
  }
}

absl::StatusOr<v1::Routine> RoutineFrom(Journal& journal, const std::string& tenant,
                                        const v1::SaveRoutineRequest& request) {
  const wire::SessionKey key = MakeKey(tenant, request.session());
  ASSIGN_OR_RETURN(const v1::Session session, journal.ReadSession(key));
  RETURN_IF_ERROR(CheckCanBecomeRoutine(session));
  ASSIGN_OR_RETURN(const Precedent precedent, ReadPrecedent(journal, key));
  const v1::RoutineRun& run = session.spec().routine();
  absl::StatusOr<v1::Routine> earlier = v1::Routine();
  if (!run.name().empty()) earlier = journal.ReadRoutine(tenant, run.name(), run.version());
  if (!earlier.ok() && !absl::IsNotFound(earlier.status())) return earlier.status();
  const auto read_blob = [&](const v1::BlobRef& ref) -> absl::StatusOr<std::string> {
    wire::ReadBlobRequest read;
    read.set_tenant(tenant);
    read.set_sha256(ref.sha256());
    ASSIGN_OR_RETURN(wire::Blob blob, journal.ReadBlob(read));
    return std::move(*blob.mutable_data());
  };
  return MakeRoutine({request, session, precedent, earlier.value_or(v1::Routine()), read_blob});
}

bool HoldsValues(v1::SessionSpec spec) {
  const size_t size = spec.ByteSizeLong();
  for (v1::Secret& secret : *spec.mutable_secrets()) secret.clear_value();
  if (spec.has_browser()) TakeSignIn(*spec.mutable_browser());
  return spec.ByteSizeLong() != size;
}

}  // namespace

absl::StatusOr<v1::Routine> SaveRoutine(const Surroundings& surroundings, const Caller& caller,
                                        const v1::SaveRoutineRequest& request) {
  RETURN_IF_ERROR(CheckRoutineName(request.name()));
  RETURN_IF_ERROR(CheckSessionName(request.session()));
  if (HoldsValues(request.edit().changes())) {
    return absl::InvalidArgumentError(
        "a routine keeps no value of a secret, a cookie or a header. Give those with each run");
  }
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  Journal& journal = surroundings.journal;
  const absl::StatusOr<v1::Routine> made = RoutineFrom(journal, envelope.tenant(), request);
  v1::Routine& routine = *envelope.mutable_save_routine();
  routine = made.value_or(v1::Routine());
  routine.set_creator(envelope.actor());
  *routine.mutable_create_time() = ToProto(absl::Now());
  ASSIGN_OR_RETURN(const v1::RequestAnswer answer, Submit(journal, envelope, made.status()));
  return journal.ReadRoutine(envelope.tenant(), request.name(), answer.save_routine().version());
}

}  // namespace steadyhand::planner
