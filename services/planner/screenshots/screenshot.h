#pragma once

#include <absl/status/statusor.h>

#include "services/planner/models/model_table.h"

namespace steadyhand::planner {

struct Screenshot {
  v1::Frame frame;
  wire::Blob picture;
};

// Turns a caller's PNG or JPEG into the picture that `model` is shown. INVALID_ARGUMENT for
// anything else, for a damaged file, and for a size beyond the limits, which is never unpacked.
// Thread-safe.
absl::StatusOr<Screenshot> PrepareScreenshot(absl::string_view file, const wire::ModelInfo& model,
                                             const v1::Size& bounds);

}  // namespace steadyhand::planner
