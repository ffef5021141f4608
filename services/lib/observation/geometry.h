#pragma once

#include "services/lib/image/bitmap.h"
#include "steadyhand/v1/screen.pb.h"

namespace steadyhand::observation {

v1::Size ToSize(image::Size size);
v1::Region ToRegion(image::Rect rect);
image::Rect ToRect(const v1::Region& region);
v1::Point MiddleOf(const v1::Region& region);
bool Contains(const v1::Region& region, const v1::Point& point);

}  // namespace steadyhand::observation
