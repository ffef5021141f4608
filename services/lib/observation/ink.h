#pragma once

#include <cstdint>
#include <vector>

#include "services/lib/image/bitmap.h"

namespace steadyhand::observation {

// One byte a pixel, row by row.
struct GreyPicture {
  image::Size size;
  std::vector<uint8_t> shades;
};

// Redraws a screen as what Tesseract was made for: black marks on white paper. Each mark is taken
// relative to the panel, button or cell that it stands on, and borders and rules are left out.
GreyPicture ExtractInk(image::BitmapView screen);

}  // namespace steadyhand::observation
