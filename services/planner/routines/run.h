#pragma once

#include <absl/status/statusor.h>

#include "steadyhand/v1/routine.pb.h"

// Turns a routine and some values into a session's work.
namespace steadyhand::planner {

// INVALID_ARGUMENT unless there is a good value for each parameter, and no other.
absl::Status CheckValues(const v1::Routine& routine, const v1::RoutineRun& run);

// The routine's spec, with the values of `given` filled in and the rest of that as changes.
// INVALID_ARGUMENT where a value would be more than text.
absl::StatusOr<v1::SessionSpec> SpecOfRun(const v1::Routine& routine, const v1::SessionSpec& given);

// `spec` is the session's, whose values no longer hold a secret.
absl::StatusOr<google::protobuf::RepeatedPtrField<v1::RoutineStep>> StepsOfRun(
    const v1::Routine& routine, const v1::SessionSpec& spec);

}  // namespace steadyhand::planner
