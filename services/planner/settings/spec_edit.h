#pragma once

#include <absl/status/statusor.h>

#include "steadyhand/v1/review.pb.h"

namespace steadyhand::planner {

// As `SpecEdit.changes` says.
v1::SessionSpec Changed(v1::SessionSpec spec, const v1::SessionSpec& changes);

// INVALID_ARGUMENT for a path that names no field.
absl::StatusOr<v1::SessionSpec> Edited(v1::SessionSpec spec, const v1::SpecEdit& edit);

}  // namespace steadyhand::planner
