#pragma once

#include <algorithm>

#include "services/lib/image/bitmap.h"

namespace steadyhand::image {

constexpr Rect Whole(Size size) { return {0, 0, size.width, size.height}; }

constexpr bool IsEmpty(Rect rect) { return rect.width <= 0 || rect.height <= 0; }

// By so much on each side. Negative amounts shrink it.
constexpr Rect Grown(Rect rect, int x, int y) {
  return {rect.x - x, rect.y - y, rect.width + 2 * x, rect.height + 2 * y};
}

// The smallest rectangle around both. An empty one does not count.
constexpr Rect Union(Rect a, Rect b) {
  if (IsEmpty(a)) return b;
  if (IsEmpty(b)) return a;
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

// All zero if they do not meet.
constexpr Rect Intersection(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const Rect shared = {x, y, std::min(a.x + a.width, b.x + b.width) - x,
                       std::min(a.y + a.height, b.y + b.height) - y};
  return IsEmpty(shared) ? Rect() : shared;
}

constexpr bool Meet(Rect a, Rect b) { return !IsEmpty(Intersection(a, b)); }

}  // namespace steadyhand::image
