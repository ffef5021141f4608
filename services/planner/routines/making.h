#pragma once

#include <absl/status/statusor.h>

#include "services/planner/routines/precedent.h"
#include "services/planner/routines/study.h"
#include "steadyhand/v1/routine.pb.h"

namespace steadyhand::planner {

// NOT_REPLAYABLE for what a session's summary already rules out.
absl::Status CheckCanBecomeRoutine(const v1::Session& session);

struct RoutineSources {
  const v1::SaveRoutineRequest& request;
  const v1::Session& session;
  const Precedent& precedent;
  // The routine that the session ran. Empty if there is none, or none any more.
  const v1::Routine& earlier;
  BlobReader read_blob;
};

// All but its version, creator and time.
absl::StatusOr<v1::Routine> MakeRoutine(const RoutineSources& sources);

}  // namespace steadyhand::planner
