#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace steadyhand::image {

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
  bool operator==(const Rect&) const = default;
};

// Pixels that somebody else owns, four bytes each: blue, green, red and one that means nothing.
struct BitmapView {
  static constexpr int kPixelBytes = 4;

  const uint8_t* data = nullptr;
  Size size;
  // Bytes from one row to the next.
  ptrdiff_t stride = 0;

  const uint8_t* Row(int y) const { return data + y * stride; }
  // `rect` lies within the view.
  BitmapView Crop(Rect rect) const {
    return {Row(rect.y) + ptrdiff_t{rect.x} * kPixelBytes, {rect.width, rect.height}, stride};
  }
};

// Pixels with an owner.
struct Bitmap {
  Size size;
  std::vector<uint8_t> bytes;

  BitmapView view() const {
    return {bytes.data(), size, ptrdiff_t{size.width} * BitmapView::kPixelBytes};
  }
};

// The largest size with the shape of `shape` that fits `bounds`, and at least 1x1.
constexpr Size Fit(Size shape, Size bounds) {
  const auto scaled = [](int64_t length, int64_t to, int64_t from) {
    const int64_t rounded = (length * to + from / 2) / from;
    return static_cast<int>(rounded > 0 ? rounded : 1);
  };
  if (int64_t{shape.width} * bounds.height >= int64_t{shape.height} * bounds.width) {
    return {bounds.width, scaled(shape.height, bounds.width, shape.width)};
  }
  return {scaled(shape.width, bounds.height, shape.height), bounds.height};
}

}  // namespace steadyhand::image
