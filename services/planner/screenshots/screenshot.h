#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/lib/image/bitmap.h"
#include "services/planner/models/model_table.h"

namespace steadyhand::planner {

struct Screenshot {
  v1::Frame frame;
  wire::Blob picture;
};

// Lends the pixels of a caller's PNG or JPEG to `use`. INVALID_ARGUMENT for anything else, for a
// damaged file, and for a size beyond the limits, which is never unpacked. Thread-safe.
absl::Status WithPixels(absl::string_view file, absl::FunctionRef<void(image::BitmapView)> use);

// Turns such a file into the picture that `model` is shown. If that is smaller and `also_native` is
// set, one in its own pixels follows.
absl::StatusOr<std::vector<Screenshot>> PrepareScreenshot(absl::string_view file,
                                                          const wire::ModelInfo& model,
                                                          const v1::Size& bounds, bool also_native);

}  // namespace steadyhand::planner
