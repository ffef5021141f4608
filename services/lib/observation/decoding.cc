#include "services/lib/observation/decoding.h"

#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::observation {
namespace {

constexpr int64_t kShortestSide = 64;
constexpr int64_t kLongestSide = 16'384;
constexpr int64_t kMostPixels = 40'000'000;

absl::Status Damaged(absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat("the screenshot is damaged: ", cause));
}

absl::StatusOr<image::Bitmap> MakeRoomFor(int64_t width, int64_t height) {
  RETURN_IF_ERROR(CheckScreenshotSize(width, height));
  return image::Bitmap{{static_cast<int>(width), static_cast<int>(height)},
                       std::vector<uint8_t>(width * height * image::BitmapView::kPixelBytes)};
}

absl::StatusOr<image::Bitmap> DecodeJpeg(absl::string_view file) {
  const std::unique_ptr<void, decltype(&tjDestroy)> jpeg(tjInitDecompress(), tjDestroy);
  if (jpeg == nullptr) return absl::InternalError(tjGetErrorStr2(nullptr));
  const auto* data = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int unused = 0;
  if (tjDecompressHeader3(jpeg.get(), data, file.size(), &width, &height, &unused, &unused) != 0) {
    return Damaged(tjGetErrorStr2(jpeg.get()));
  }
  ASSIGN_OR_RETURN(image::Bitmap pixels, MakeRoomFor(width, height));
  if (tjDecompress2(jpeg.get(), data, file.size(), pixels.bytes.data(), width, 0, height, TJPF_BGRX,
                    TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
    return Damaged(tjGetErrorStr2(jpeg.get()));
  }
  return pixels;
}

}  // namespace

absl::Status CheckScreenshotSize(int64_t width, int64_t height) {
  if (std::min(width, height) < kShortestSide || std::max(width, height) > kLongestSide ||
      width * height > kMostPixels) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the screenshot is ", width, "x", height, ". Each side must have ", kShortestSide, " to ",
        kLongestSide, " pixels, and there may be ", kMostPixels, " in all"));
  }
  return absl::OkStatus();
}

absl::StatusOr<image::Bitmap> DecodePng(absl::string_view file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const absl::Cleanup free_png = [&png] { png_image_free(&png); };
  if (png_image_begin_read_from_memory(&png, file.data(), file.size()) == 0) {
    return Damaged(png.message);
  }
  ASSIGN_OR_RETURN(image::Bitmap pixels, MakeRoomFor(png.width, png.height));
  png.format = PNG_FORMAT_BGRA;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  if (png_image_finish_read(&png, nullptr, pixels.bytes.data(), 0, nullptr) == 0) {
    return Damaged(png.message);
  }
  return pixels;
}

absl::StatusOr<image::Bitmap> DecodePngOrJpeg(absl::string_view file) {
  if (absl::StartsWith(file, "\x89PNG")) return DecodePng(file);
  if (absl::StartsWith(file, "\xFF\xD8\xFF")) return DecodeJpeg(file);
  return absl::InvalidArgumentError("the screenshot is missing, or is neither a PNG nor a JPEG");
}

}  // namespace steadyhand::observation
