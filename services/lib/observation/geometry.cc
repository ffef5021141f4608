#include "services/lib/observation/geometry.h"

namespace steadyhand::observation {

v1::Size ToSize(image::Size size) {
  v1::Size proto;
  proto.set_width(size.width);
  proto.set_height(size.height);
  return proto;
}

v1::Region ToRegion(image::Rect rect) {
  v1::Region region;
  region.set_x(rect.x);
  region.set_y(rect.y);
  region.set_width(rect.width);
  region.set_height(rect.height);
  return region;
}

image::Rect ToRect(const v1::Region& region) {
  return {region.x(), region.y(), region.width(), region.height()};
}

v1::Point MiddleOf(const v1::Region& region) {
  v1::Point middle;
  middle.set_x(region.x() + region.width() / 2);
  middle.set_y(region.y() + region.height() / 2);
  return middle;
}

bool Contains(const v1::Region& region, const v1::Point& point) {
  return point.x() >= region.x() && point.x() < region.x() + region.width() &&
         point.y() >= region.y() && point.y() < region.y() + region.height();
}

}  // namespace steadyhand::observation
