#include "services/lib/image/band_compressor.h"

#include <libyuv/convert_from_argb.h>

#include <cstdlib>
#include <span>
#include <string_view>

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

}  // namespace

void BandCompressor::Compress(BitmapView source, Size size, int top, int bottom, Band& band) {
  MakeScanlines(source, size, top, bottom);
  band.first_source_row = scaler_ ? scaler_->FirstSourceRow(top) : top;
  band.end_source_row = scaler_ ? scaler_->EndSourceRow(bottom - 1) : bottom;
  band.length = scanlines_.size();
  band.adler32 = isal_adler32(1, scanlines_.data(), scanlines_.size());
  Deflate(bottom == size.height, band.deflated);
}

void BandCompressor::MakeScanlines(BitmapView source, Size size, int top, int bottom) {
  if (source.size == size) {
    scaler_.reset();
  } else if (!scaler_ || !scaler_->Converts(source.size, size)) {
    scaler_.emplace(source.size, size);
  }
  rgb_.resize(size.width * kRgbBytes);
  scanlines_.resize((1 + rgb_.size()) * (bottom - top));
  for (int y = top; y < bottom; ++y) {
    const uint8_t* pixels = scaler_ ? scaler_->Row(source, y) : source.Row(y);
    uint8_t* line = &scanlines_[(1 + rgb_.size()) * (y - top)];
    // libyuv's ARGB and RAW are BGRX and RGB in memory.
    libyuv::ARGBToRAW(pixels, 0, line + 1, 0, size.width, 1);
    line[0] = LooksPhotographic(pixels, size.width) ? kFilterSub : kFilterNone;
    if (line[0] == kFilterNone) continue;
    rgb_.assign(line + 1, line + 1 + rgb_.size());
    SubtractLeftPixel(rgb_, line + 1);
  }
}

void BandCompressor::Deflate(bool last, std::string& deflated) {
  // Deflate's fixed code takes at most nine bits a byte, so the band always fits.
  output_.resize(scanlines_.size() + scanlines_.size() / 4 + 1024);
  isal_deflate_init(&stream_);
  stream_.level = 1;
  stream_.level_buf = level_buffer_.data();
  stream_.level_buf_size = static_cast<uint32_t>(level_buffer_.size());
  // A full flush ends on a byte boundary, where the next band can follow.
  stream_.flush = last ? NO_FLUSH : FULL_FLUSH;
  stream_.end_of_stream = last ? 1 : 0;
  // With no history, ISA-L hashes the address of `stream_` in place of the third byte, and equal
  // pixels could give unequal files. So the first byte is stored as it is, and is the history.
  constexpr std::string_view kStoredBlockOfOneByte("\x00\x01\x00\xFE\xFF", 5);
  deflated.assign(kStoredBlockOfOneByte).push_back(static_cast<char>(scanlines_.front()));
  isal_deflate_set_dict(&stream_, scanlines_.data(), 1);
  stream_.next_in = scanlines_.data() + 1;
  stream_.avail_in = static_cast<uint32_t>(scanlines_.size() - 1);
  stream_.next_out = output_.data();
  stream_.avail_out = static_cast<uint32_t>(output_.size());
  if (isal_deflate(&stream_) != COMP_OK || stream_.avail_out == 0) std::abort();
  deflated.append(reinterpret_cast<const char*>(output_.data()), stream_.total_out);
}

}  // namespace steadyhand::image
