#include "services/planner/screenshots/png_surplus.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstdint>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/big_endian.h"
#include "services/lib/base/status.h"
#include "services/lib/observation/decoding.h"

namespace steadyhand::planner {
namespace {

// Deflate makes at most about a thousand bytes of one, so such a file is through in under a second.
constexpr size_t kHarmlessFileBytes = 256 << 10;
// Four channels of 16 bits, and more than its share of the rows' filter bytes.
constexpr int64_t kMostBytesOfAPixel = 9;
constexpr size_t kSignatureBytes = 8;
// A chunk is its length, its type, its data and a checksum.
constexpr size_t kChunkHeadBytes = 8;
constexpr size_t kChunkFrameBytes = 12;

uint32_t BigEndianAt(absl::string_view file, size_t at) {
  return static_cast<uint32_t>(FromBigEndian(file.substr(at, 4)));
}

}  // namespace

absl::Status CheckNoPngSurplus(absl::string_view file) {
  if (file.size() <= kHarmlessFileBytes || !absl::StartsWith(file, "\x89PNG")) {
    return absl::OkStatus();
  }
  if (file.substr(kSignatureBytes + 4, 4) != "IHDR") {
    return absl::InvalidArgumentError("the screenshot is damaged: it does not begin with IHDR");
  }
  const int64_t width = BigEndianAt(file, kSignatureBytes + kChunkHeadBytes);
  const int64_t height = BigEndianAt(file, kSignatureBytes + kChunkHeadBytes + 4);
  RETURN_IF_ERROR(observation::CheckScreenshotSize(width, height));
  const auto most = static_cast<uLong>(width * height * kMostBytesOfAPixel);

  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) return absl::InternalError("zlib cannot start");
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  std::vector<Bytef> unpacked(size_t{64} << 10);
  for (size_t at = kSignatureBytes; at + kChunkHeadBytes <= file.size();
       at += kChunkFrameBytes + BigEndianAt(file, at)) {
    if (file.substr(at + 4, 4) != "IDAT") continue;
    const absl::string_view data = file.substr(at + kChunkHeadBytes, BigEndianAt(file, at));
    stream.next_in = reinterpret_cast<const Bytef*>(data.data());
    stream.avail_in = static_cast<uInt>(data.size());
    while (stream.avail_in > 0) {
      stream.next_out = unpacked.data();
      stream.avail_out = static_cast<uInt>(unpacked.size());
      if (inflate(&stream, Z_NO_FLUSH) != Z_OK) return absl::OkStatus();
      if (stream.total_out <= most) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          "the screenshot is ", width, "x", height, ", but unpacks to more than ", most, " bytes"));
    }
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
