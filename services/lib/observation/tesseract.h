#pragma once

#include <stop_token>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/image/bitmap.h"
#include "steadyhand/v1/observation.pb.h"

namespace steadyhand::observation {

// Whether the `tesseract` program and its English data are there. Found out once.
bool HasTesseract();

// The words on a screen, in no order and without `line`. At most two readings run at a time in a
// process, and the others wait. CANCELLED soon after a stop request.
absl::StatusOr<std::vector<v1::Word>> RecogniseWords(image::BitmapView screen,
                                                     const std::stop_token& stop);

}  // namespace steadyhand::observation
