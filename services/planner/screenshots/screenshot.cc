#include "services/planner/screenshots/screenshot.h"

#include <png.h>
#include <turbojpeg.h>

#include <chrono>
#include <memory>
#include <semaphore>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/image/png_encoder.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::planner {
namespace {

constexpr int64_t kShortestSide = 64;
constexpr int64_t kLongestSide = 16'384;
constexpr int64_t kMostPixels = 40'000'000;
// Each can take 160 MB, and a progressive JPEG more than twice that.
constexpr int kDecodersAtOnce = 2;
constexpr std::chrono::seconds kDecoderPatience(10);

struct Pixels {
  image::Size size;
  std::vector<uint8_t> bytes;
};

absl::Status Damaged(absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the screenshot is damaged: ", cause));
}

absl::StatusOr<Pixels> MakeRoomFor(int64_t width, int64_t height) {
  if (std::min(width, height) < kShortestSide || std::max(width, height) > kLongestSide ||
      width * height > kMostPixels) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the screenshot is ", width, "x", height, ". Each side must have ", kShortestSide, " to ",
        kLongestSide, " pixels, and there may be ", kMostPixels, " in all"));
  }
  return Pixels{{static_cast<int>(width), static_cast<int>(height)},
                std::vector<uint8_t>(width * height * image::BitmapView::kPixelBytes)};
}

absl::StatusOr<Pixels> DecodePng(absl::string_view file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const absl::Cleanup free_png = [&png] { png_image_free(&png); };
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) {
    return Damaged(png.message);
  }
  ASSIGN_OR_RETURN(Pixels pixels, MakeRoomFor(png.width, png.height));
  png.format = PNG_FORMAT_BGRA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  if (png_image_finish_read(&png, nullptr, pixels.bytes.data(), 0, nullptr) == 0) {
    return Damaged(png.message);
  }
  return pixels;
}

absl::StatusOr<Pixels> DecodeJpeg(absl::string_view file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> jpeg(tjInitDecompress(), tjDestroy);
  if (jpeg == nullptr) return absl::InternalError(tjGetErrorStr2(nullptr));
  const auto* data = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int unused = 0;
  if (tjDecompressHeader3(jpeg.get(), data, file.size(), &width, &height, &unused, &unused) != 0) {
    return Damaged(tjGetErrorStr2(jpeg.get()));
  }
  ASSIGN_OR_RETURN(Pixels pixels, MakeRoomFor(width, height));
  if (tjDecompress2(jpeg.get(), data, file.size(), pixels.bytes.data(), width, 0, height, TJPF_BGRX,
                    TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
    return Damaged(tjGetErrorStr2(jpeg.get()));
  }
  return pixels;
}

absl::StatusOr<Pixels> Decode(absl::string_view file) {
  if (absl::StartsWith(file, "\x89PNG")) return DecodePng(file);
  if (absl::StartsWith(file, "\xFF\xD8\xFF")) return DecodeJpeg(file);
  return absl::InvalidArgumentError("the screenshot is missing, or is neither a PNG nor a JPEG");
}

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
  ASSIGN_OR_RETURN(const Pixels pixels, Decode(file));
  use({pixels.bytes.data(), pixels.size,
       ptrdiff_t{pixels.size.width} * image::BitmapView::kPixelBytes});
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
