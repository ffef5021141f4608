#include "services/lib/image/png_encoder.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libyuv/convert_from_argb.h>

#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "services/lib/image/scaler.h"

namespace steadyhand::image {
namespace {

constexpr size_t kRgbBytes = 3;
constexpr uint8_t kFilterNone = 0;
constexpr uint8_t kFilterSub = 1;

// Text repeats exactly, which a filter would hide from deflate. A photograph drifts in small
// steps, which a filter makes cheap. This compares the two kinds of step in a sample of the row.
bool LooksPhotographic(const uint8_t* pixels, int width) {
  constexpr ptrdiff_t kSampleEvery = 13;
  constexpr int kLargestDrift = 12;
  int drifts = 0;
  int edges = 0;
  for (ptrdiff_t x = 1; x < width; x += kSampleEvery) {
    const uint8_t* green = pixels + x * BitmapView::kPixelBytes + 1;
    const int step = std::abs(green[0] - green[-BitmapView::kPixelBytes]);
    drifts += static_cast<int>(step > 0 && step <= kLargestDrift);
    edges += static_cast<int>(step > kLargestDrift);
  }
  return drifts > edges && drifts * kSampleEvery * 8 > width;
}

void SubtractLeftPixel(std::span<const uint8_t> rgb, uint8_t* __restrict filtered) {
  for (size_t i = 0; i < kRgbBytes; ++i) filtered[i] = rgb[i];
  for (size_t i = kRgbBytes; i < rgb.size(); ++i) filtered[i] = rgb[i] - rgb[i - kRgbBytes];
}

void AppendBigEndian(uint32_t value, std::string& bytes) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(value >> shift));
}

void AppendChunk(std::string_view type, std::string_view data, std::string& png) {
  AppendBigEndian(static_cast<uint32_t>(data.size()), png);
  const size_t start = png.size();
  png.append(type).append(data);
  const auto* checked = reinterpret_cast<const uint8_t*>(png.data()) + start;
  AppendBigEndian(crc32_gzip_refl(0, checked, png.size() - start), png);
}

std::string MakeFile(Size size, std::string_view compressed) {
  using std::string_view_literals::operator""sv;
  constexpr size_t kFramingBytes = 57;
  std::string header;
  AppendBigEndian(size.width, header);
  AppendBigEndian(size.height, header);
  header.append("\x08\x02\0\0\0"sv);  // Eight bits a channel, RGB, not interlaced.

  std::string png;
  png.reserve(compressed.size() + kFramingBytes);
  png.append("\x89PNG\r\n\x1a\n");
  AppendChunk("IHDR", header, png);
  AppendChunk("IDAT", compressed, png);
  AppendChunk("IEND", "", png);
  return png;
}

}  // namespace

struct PngEncoder::Workspace {
  void MakeScanlines(BitmapView source, Size size) {
    const bool scaled = source.size != size;
    if (scaled && !(scaler && scaler->Converts(source.size, size))) {
      scaler.emplace(source.size, size);
    }
    rgb.resize(size.width * kRgbBytes);
    scanlines.resize((1 + rgb.size()) * size.height);
    for (int y = 0; y < size.height; ++y) {
      const uint8_t* pixels = scaled ? scaler->Row(source, y) : source.Row(y);
      uint8_t* line = &scanlines[(1 + rgb.size()) * y];
      const bool filtered = LooksPhotographic(pixels, size.width);
      line[0] = filtered ? kFilterSub : kFilterNone;
      // libyuv's ARGB and RAW are BGRX and RGB in memory.
      libyuv::ARGBToRAW(pixels, 0, filtered ? rgb.data() : line + 1, 0, size.width, 1);
      if (filtered) SubtractLeftPixel(rgb, line + 1);
    }
  }

  std::string_view Deflate() {
    // Room for stored blocks, which ISA-L falls back to, so it cannot fail. Left uninitialised,
    // the part that is never written takes no memory.
    const size_t room = scanlines.size() + scanlines.size() / 1024 + 1024;
    if (room > compressed_room) {
      compressed = std::make_unique_for_overwrite<char[]>(room);
      compressed_room = room;
    }
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = level_buffer.data();
    stream.level_buf_size = static_cast<uint32_t>(level_buffer.size());
    stream.gzip_flag = IGZIP_ZLIB;
    stream.end_of_stream = 1;
    stream.next_in = scanlines.data();
    stream.avail_in = static_cast<uint32_t>(scanlines.size());
    stream.next_out = reinterpret_cast<uint8_t*>(compressed.get());
    stream.avail_out = static_cast<uint32_t>(room);
    if (isal_deflate_stateless(&stream) != COMP_OK) std::abort();
    return {compressed.get(), stream.total_out};
  }

  std::optional<Scaler> scaler;
  std::vector<uint8_t> rgb;
  // Each row after its filter's number: what a PNG file compresses.
  std::vector<uint8_t> scanlines;
  std::unique_ptr<char[]> compressed;
  size_t compressed_room = 0;
  std::vector<uint8_t> level_buffer = std::vector<uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream stream{};
};

PngEncoder::PngEncoder() : workspace_(std::make_unique<Workspace>()) {}
PngEncoder::~PngEncoder() = default;

std::string PngEncoder::Encode(BitmapView source, Size size) {
  workspace_->MakeScanlines(source, size);
  return MakeFile(size, workspace_->Deflate());
}

}  // namespace steadyhand::image
