#pragma once

#include <string>

#include "services/lib/image/bitmap.h"
#include "steadyhand/v1/observation.pb.h"

namespace steadyhand::observation {

// A PNG of the screen, scaled to `size`, with the grid's lines and each cell's id in its top left
// corner. They are drawn after the scaling, and so stay sharp.
std::string DrawGrid(image::BitmapView screen, const v1::Grid& grid, image::Size size);

}  // namespace steadyhand::observation
