#include "services/planner/screenshots/screenshot.h"

#include <chrono>
#include <semaphore>
#include <vector>

#include <absl/cleanup/cleanup.h>

#include "services/lib/base/status.h"
#include "services/lib/image/png_encoder.h"
#include "services/lib/observation/decoding.h"
#include "services/lib/session/blobs.h"
#include "services/planner/screenshots/png_surplus.h"

namespace steadyhand::planner {
namespace {

// Each can take 160 MB, and a progressive JPEG more than twice that.
constexpr int kDecodersAtOnce = 2;
constexpr std::chrono::seconds kDecoderPatience(10);

Screenshot Encode(image::BitmapView pixels, const v1::Size& native_size, const v1::Size& size) {
  Screenshot screenshot;
  screenshot.picture =
      MakeBlob(image::PngEncoder().Encode(pixels, {size.width(), size.height()}), "image/png");
  *screenshot.frame.mutable_image() = screenshot.picture.ref();
  *screenshot.frame.mutable_size() = size;
  *screenshot.frame.mutable_native_size() = native_size;
  return screenshot;
}

}  // namespace

absl::Status WithPixels(absl::string_view file, absl::FunctionRef<void(image::BitmapView)> use) {
  static std::counting_semaphore<kDecodersAtOnce> decoders(kDecodersAtOnce);
  if (!decoders.try_acquire_for(kDecoderPatience)) {
    return WithRetryDelay(absl::ResourceExhaustedError("too many screenshots are being read"),
                          absl::Seconds(1));
  }
  const absl::Cleanup release = [] { decoders.release(); };
  RETURN_IF_ERROR(CheckNoPngSurplus(file));
  ASSIGN_OR_RETURN(const image::Bitmap pixels, observation::DecodePngOrJpeg(file));
  use(pixels.view());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Screenshot>> PrepareScreenshot(absl::string_view file,
                                                          const wire::ModelInfo& model,
                                                          const v1::Size& bounds,
                                                          bool also_native) {
  std::vector<Screenshot> screenshots;
  RETURN_IF_ERROR(WithPixels(file, [&](image::BitmapView pixels) {
    v1::Size native;
    native.set_width(pixels.size.width);
    native.set_height(pixels.size.height);
    const v1::Size shown = ImageSizeFor(model, native, bounds);
    screenshots.push_back(Encode(pixels, native, shown));
    if (also_native && (shown.width() != native.width() || shown.height() != native.height())) {
      screenshots.push_back(Encode(pixels, native, native));
    }
  }));
  return screenshots;
}

}  // namespace steadyhand::planner
