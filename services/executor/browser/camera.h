#pragma once

#include <memory>

#include "services/executor/browser/page/page.h"
#include "services/executor/screen/screen.h"

namespace steadyhand::executor::browser {

using Pixels = std::shared_ptr<const Bitmap>;

// The picture in an answer to Page.captureScreenshot.
absl::StatusOr<Pixels> DecodeScreenshot(const Json& answer);

// Fails at once while a dialog is open.
absl::StatusOr<Pixels> CaptureViewport(Page& page);

struct WholePage {
  // Scaled down to fit the session's images.
  Pixels pixels;
  image::Size native_size;
};
absl::StatusOr<WholePage> CaptureWholePage(Page& page);

// Stands in for a page that cannot be seen.
Pixels BlankPixels(image::Size size);

}  // namespace steadyhand::executor::browser
