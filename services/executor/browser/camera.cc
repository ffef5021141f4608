#include "services/executor/browser/camera.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/escaping.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::browser {
namespace {

constexpr int kLongestPageSide = 16'384;
constexpr double kMaxPixels = 32 << 20;

absl::StatusOr<Pixels> Capture(Page& page, Json params) {
  params["optimizeForSpeed"] = true;
  const absl::Time deadline = SteadyNow() + cdp::kAnswerTimeout / 4;
  while (true) {
    const absl::StatusOr<Json> answer =
        page.CallWhileStaying("Page.captureScreenshot", params, cdp::kAnswerTimeout);
    if (answer.ok()) return DecodeScreenshot(*answer);
    // Between two documents there is nothing to capture.
    if (!absl::IsAborted(answer.status()) || SteadyNow() >= deadline) return answer.status();
    RETURN_IF_ERROR(page.Pause(absl::Milliseconds(50)));
  }
}

}  // namespace

absl::StatusOr<Pixels> DecodeScreenshot(const Json& answer) {
  absl::Status invalid = absl::DataLossError("The browser's picture is invalid or too large.");
  std::string bytes;
  png_image png{.version = PNG_IMAGE_VERSION};
  if (!absl::Base64Unescape(TextMember(answer, "data"), &bytes) ||
      png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) {
    return invalid;
  }
  // The browser rounds sizes up.
  if (1.0 * png.width * png.height > 1.1 * kMaxPixels) {
    png_image_free(&png);
    return invalid;
  }
  png.format = PNG_FORMAT_BGRA;
  auto bitmap = std::make_shared<Bitmap>();
  bitmap->size = {static_cast<int>(png.width), static_cast<int>(png.height)};
  bitmap->bytes.resize(PNG_IMAGE_SIZE(png));
  if (png_image_finish_read(&png, nullptr, bitmap->bytes.data(), 0, nullptr) == 0) return invalid;
  return bitmap;
}

absl::StatusOr<Pixels> CaptureViewport(Page& page) { return Capture(page, Json::object()); }

absl::StatusOr<WholePage> CaptureWholePage(Page& page) {
  ASSIGN_OR_RETURN(const Json metrics, page.Call(page.tab().session, "Page.getLayoutMetrics", {}));
  const Json& content = Member(metrics, "cssContentSize");
  const Settings& settings = page.settings();
  const image::Size size = {
      std::clamp(IntMember(content, "width"), settings.viewport.width, kLongestPageSide),
      std::clamp(IntMember(content, "height"), settings.viewport.height, kLongestPageSide)};
  double scale = std::min(1.0, std::sqrt(kMaxPixels / size.width / size.height));
  if (const image::Size bounds = settings.image_size; bounds.width > 0) {
    scale = std::min({scale, 1.0 * bounds.width / size.width, 1.0 * bounds.height / size.height});
  }
  Json clip = {
      {"x", 0}, {"y", 0}, {"width", size.width}, {"height", size.height}, {"scale", scale}};
  ASSIGN_OR_RETURN(Pixels pixels,
                   Capture(page, {{"captureBeyondViewport", true}, {"clip", std::move(clip)}}));
  return WholePage{std::move(pixels), size};
}

Pixels BlankPixels(image::Size size) {
  constexpr uint8_t kLightGrey = 0xDD;
  const size_t bytes = size_t{image::BitmapView::kPixelBytes} * size.width * size.height;
  return std::make_shared<Bitmap>(Bitmap{size, std::vector<uint8_t>(bytes, kLightGrey)});
}

}  // namespace steadyhand::executor::browser
