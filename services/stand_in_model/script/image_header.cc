#include "services/stand_in_model/script/image_header.h"

#include <cstdint>
#include <string>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "services/lib/base/big_endian.h"

namespace steadyhand::stand_in {
namespace {

// Up to `count` bytes from `offset` of the encoded data.
std::string Peek(absl::string_view base64, size_t offset, size_t count) {
  const absl::string_view part = absl::ClippedSubstr(base64, offset / 3 * 4, (count / 3 + 2) * 4);
  std::string bytes;
  if (!absl::Base64Unescape(part, &bytes)) return "";
  return std::string(absl::ClippedSubstr(bytes, offset % 3, count));
}

int BigEndian(absl::string_view bytes, size_t offset, size_t count) {
  return static_cast<int>(FromBigEndian(absl::ClippedSubstr(bytes, offset, count)));
}

int LittleEndian(absl::string_view bytes, size_t offset, size_t count) {
  const absl::string_view part = absl::ClippedSubstr(bytes, offset, count);
  return BigEndian(std::string(part.rbegin(), part.rend()), 0, count);
}

ImageHeader ReadJpeg(absl::string_view base64) {
  for (size_t at = 2;;) {
    const std::string segment = Peek(base64, at, 9);
    if (segment.size() < 9 || segment[0] != '\xff') return {};
    const int marker = BigEndian(segment, 1, 1);
    const bool starts_frame =
        (marker & 0xf0) == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc;
    if (starts_frame) return {"image/jpeg", BigEndian(segment, 7, 2), BigEndian(segment, 5, 2)};
    at += 2 + BigEndian(segment, 2, 2);
  }
}

ImageHeader ReadWebp(absl::string_view head) {
  constexpr absl::string_view kType = "image/webp";
  constexpr int kSideMask = 0x3fff;
  const absl::string_view format = absl::ClippedSubstr(head, 8, 8);
  if (format == "WEBPVP8X") {
    return {kType, LittleEndian(head, 24, 3) + 1, LittleEndian(head, 27, 3) + 1};
  }
  if (format == "WEBPVP8L") {
    const int sides = LittleEndian(head, 21, 4);
    return {kType, (sides & kSideMask) + 1, (sides >> 14 & kSideMask) + 1};
  }
  if (format != "WEBPVP8 ") return {};
  return {kType, LittleEndian(head, 26, 2) & kSideMask, LittleEndian(head, 28, 2) & kSideMask};
}

}  // namespace

std::optional<ImageHeader> ReadImageHeader(absl::string_view base64) {
  const std::string head = Peek(base64, 0, 30);
  ImageHeader header;
  if (absl::StartsWith(head, "\x89PNG\r\n\x1a\n")) {
    header = {"image/png", BigEndian(head, 16, 4), BigEndian(head, 20, 4)};
  } else if (absl::StartsWith(head, "GIF8")) {
    header = {"image/gif", LittleEndian(head, 6, 2), LittleEndian(head, 8, 2)};
  } else if (absl::StartsWith(head, "\xff\xd8")) {
    header = ReadJpeg(base64);
  } else if (absl::StartsWith(head, "RIFF")) {
    header = ReadWebp(head);
  }
  if (header.width <= 0 || header.height <= 0) return std::nullopt;
  return header;
}

}  // namespace steadyhand::stand_in
