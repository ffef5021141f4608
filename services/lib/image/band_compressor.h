#pragma once

#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/lib/image/bitmap.h"
#include "services/lib/image/scaler.h"

namespace steadyhand::image {

// Some rows of a PNG file's pixel data. A picture's bands, joined in order, are one deflate stream.
struct Band {
  std::string deflated;
  // Of the bytes before compression.
  size_t length = 0;
  uint32_t adler32 = 0;
  // It depends on these rows of the source alone.
  int first_source_row = 0;
  int end_source_row = 0;
};

// Scales, filters and compresses bands, keeping its buffers between calls. Not thread-safe.
class BandCompressor {
 public:
  // Rows `top` up to but not including `bottom`, of `source` scaled to `size`.
  void Compress(BitmapView source, Size size, int top, int bottom, Band& band);

 private:
  void MakeScanlines(BitmapView source, Size size, int top, int bottom);
  void Deflate(bool last, std::string& deflated);

  std::optional<Scaler> scaler_;
  std::vector<uint8_t> rgb_;
  // Each row after its filter's number.
  std::vector<uint8_t> scanlines_;
  std::vector<uint8_t> output_;
  std::vector<uint8_t> level_buffer_ = std::vector<uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  isal_zstream stream_{};
};

}  // namespace steadyhand::image
