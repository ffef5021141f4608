#pragma once

#include <cstdint>
#include <vector>

#include "services/lib/image/bitmap.h"

namespace steadyhand::image {

// Resamples pictures of one size to another with a bicubic filter, a row at a time, so that
// the work stays in the processor's cache. Not thread-safe.
class Scaler {
 public:
  // Neither size is empty.
  Scaler(Size from, Size to);

  bool Converts(Size from, Size to) const { return from == from_ && to == to_; }

  // Row `y` of the scaled picture, in the source's pixel format. Valid until the next call.
  const uint8_t* Row(BitmapView source, int y);

  // The source's rows that row `y` is made of: from the first, up to but not including the end.
  int FirstSourceRow(int y) const { return rows_.starts[y]; }
  int EndSourceRow(int y) const { return rows_.starts[y] + rows_.taps; }

 private:
  // Along one axis, output i is the weighted sum of the `taps` inputs from `starts[i]`.
  struct Filter {
    int taps = 0;
    std::vector<int> starts;
    std::vector<int16_t> weights;
  };

  static Filter MakeFilter(int from, int to);
  static Filter LayOutForColumns(const Filter& filter);

  Size from_;
  Size to_;
  Filter rows_;
  Filter columns_;
  std::vector<int16_t> blended_;
  std::vector<uint8_t> pixels_;
};

}  // namespace steadyhand::image
