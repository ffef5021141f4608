#pragma once

#include <cstdint>
#include <vector>

#include "services/lib/image/rect.h"

namespace steadyhand::executor {

// A cluster of neighbouring pixels that differ between two pictures.
struct Change {
  image::Rect bounds;
  int64_t pixels = 0;
};

// Compares two pictures of one size. Changes that lie apart are reported apart.
std::vector<Change> FindChanges(image::BitmapView before, image::BitmapView after);

// The most that hovering or pressing alters a colour channel in common themes.
inline constexpr int kShade = 64;

// The bounds of the pixels in `area` that differ by more than a shade. Empty if there are none.
image::Rect FindSharpChange(image::BitmapView before, image::BitmapView after, image::Rect area,
                            int shade = kShade);

}  // namespace steadyhand::executor
