#include <algorithm>

#include "services/lib/base/status.h"
#include "services/stand_in_model/anthropic/readers.h"
#include "services/stand_in_model/script/image_header.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr int kMaxSide = 8000;
constexpr int kManyImages = 20;
constexpr int kMaxSideAmongMany = 3000;
constexpr int64_t kPatchSide = 28;

struct Tier {
  int long_edge;
  int tokens;
};

int64_t ImageTokens(int64_t width, int64_t height) {
  return ((width + kPatchSide - 1) / kPatchSide) * ((height + kPatchSide - 1) / kPatchSide);
}

void RefuseImage(const Node& node, const Image& image, absl::string_view error_code,
                 absl::string_view message) {
  node.Reject(
      WithReason(absl::InvalidArgumentError(absl::StrCat(image.path, ": ", message)), error_code));
}

void RefuseSize(const Node& node, const Image& image, absl::string_view limit) {
  RefuseImage(node, image, "image_dimensions_too_large",
              absl::StrCat("image dimensions ", image.width, "x", image.height,
                           " exceed max allowed size", limit));
}

void ReadSource(const Node& source, const ElidedBody& body, size_t max_megabytes, Image& image) {
  source.AllowOnly({"type", "media_type", "data"});
  const absl::string_view media_type =
      source.Required("media_type").OneOf({"image/jpeg", "image/png", "image/gif", "image/webp"});
  const absl::string_view data = source.Required("data").String();
  image.base64 = body.Restore(data);
  if (image.base64.size() > max_megabytes << 20) {
    source.Fail(absl::StrCat("image exceeds ", max_megabytes, " MB maximum: ", image.base64.size(),
                             " bytes"));
  }
  if (!body.IsBase64(data)) source["data"].Fail("invalid base64 data");
  const std::optional<ImageHeader> header = ReadImageHeader(image.base64);
  if (!header || header->media_type != media_type) {
    RefuseImage(source, image, "media_processing_failed",
                absl::StrCat("The image does not appear to be a valid ", media_type, " image"));
    return;
  }
  image.width = header->width;
  image.height = header->height;
}

}  // namespace

void ReadImage(const Node& node, const ElidedBody& body, const Request& request, Block& block) {
  node.AllowOnly({"type", "source", "transformations", "cache_control"});
  Image& image = block.images.emplace_back(Image{.path = block.path});
  const Node source = node.Required("source");
  if (request.platform != Platform::kAnthropic) source["type"].OneOf({"base64"});
  if (source.Required("type").OneOf({"base64", "url", "file"}) != "base64") return;
  ReadSource(source, body, IsBedrock(request.platform) ? 5 : 10, image);

  const Tier tier = request.model.version >= 47 ? Tier{2576, 4784} : Tier{1568, 1568};
  const int edge = std::max(image.width, image.height);
  if (edge > kMaxSide) RefuseSize(node, image, absl::StrCat(": ", kMaxSide, " pixels"));
  const bool must_fit =
      !block.toolset.empty() || node["transformations"]["oversized_image"].String() == "error";
  if (must_fit && (edge > tier.long_edge || ImageTokens(image.width, image.height) > tier.tokens)) {
    RefuseSize(node, image,
               absl::StrCat(" for this model: ", tier.long_edge, " pixels on the long edge and ",
                            tier.tokens, " tokens"));
  }
  // The service shrinks any other image to fit.
  const auto shrunk = [&](int64_t side) {
    return side * tier.long_edge / std::max(edge, tier.long_edge);
  };
  block.tokens +=
      std::min<int64_t>(tier.tokens, ImageTokens(shrunk(image.width), shrunk(image.height)));
}

void CheckImages(const Node& root, int64_t max_images, Request& request) {
  for (const Block& block : request.blocks) request.images += std::ssize(block.images);
  const int64_t limit =
      std::min<int64_t>(max_images, request.model.context_tokens > 200'000 ? 600 : 100);
  // Whether images that the service has cleared still count is not known.
  if (request.images > limit && !root["context_management"].present()) {
    Refuse(root, "too many images and documents: ", request.images, " > ", limit);
  }
  if (request.images <= kManyImages) return;
  for (const Block& block : request.blocks) {
    for (const Image& image : block.images) {
      if (std::max(image.width, image.height) <= kMaxSideAmongMany) continue;
      RefuseSize(root, image,
                 absl::StrCat(" for many-image requests: ", kMaxSideAmongMany, " pixels"));
    }
  }
}

}  // namespace steadyhand::stand_in::anthropic
