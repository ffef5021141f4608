#pragma once

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/lib/image/bitmap.h"

// Every error is INVALID_ARGUMENT. A size beyond the limits is never unpacked.
namespace steadyhand::observation {

absl::Status CheckScreenshotSize(int64_t width, int64_t height);

absl::StatusOr<image::Bitmap> DecodePng(absl::string_view file);
absl::StatusOr<image::Bitmap> DecodePngOrJpeg(absl::string_view file);

}  // namespace steadyhand::observation
