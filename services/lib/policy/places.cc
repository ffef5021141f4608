#include "services/lib/policy/places.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace steadyhand::policy {
namespace {

// A part of a line, as fractions of its length. Empty if the first is the greater.
using Stretch = std::pair<double, double>;

Place PlaceOf(const v1::Target& target) {
  if (target.has_point()) return {target.point()};
  return {.named = target.has_cell() || target.has_text()};
}

bool PressesInPage(const v1::BrowserAction& action) {
  return action.has_click() || action.has_button_down() || action.has_button_up() ||
         action.has_drag() || action.has_fill() || action.has_upload();
}

bool IsInside(const v1::Point& point, const Regions& regions) {
  return std::any_of(regions.begin(), regions.end(), [&](const v1::Region& region) {
    const int64_t x = int64_t{point.x()} - region.x();
    const int64_t y = int64_t{point.y()} - region.y();
    return x >= 0 && x < region.width() && y >= 0 && y < region.height();
  });
}

// Where, along one axis, a line between two pixels' centres is within a range of pixels.
Stretch Clip(double from, double to, double first, double length) {
  if (from == to) return from >= first && from < first + length ? Stretch(0, 1) : Stretch(1, 0);
  const double enters = (first - 0.5 - from) / (to - from);
  const double leaves = (first + length - 0.5 - from) / (to - from);
  return {std::min(enters, leaves), std::max(enters, leaves)};
}

bool LineIsInside(const v1::Point& from, const v1::Point& to, const Regions& regions) {
  std::vector<Stretch> stretches;
  for (const v1::Region& region : regions) {
    const Stretch across = Clip(from.x(), to.x(), region.x(), region.width());
    const Stretch down = Clip(from.y(), to.y(), region.y(), region.height());
    stretches.emplace_back(std::max(across.first, down.first),
                           std::min(across.second, down.second));
  }
  std::ranges::sort(stretches);
  double covered = 0;
  for (const auto& [start, end] : stretches) {
    if (start <= covered) covered = std::max(covered, end);
  }
  return covered >= 1;
}

}  // namespace

std::vector<Place> PathOf(const v1::Action& action, const Place& pointer) {
  switch (action.kind_case()) {
    case v1::Action::kClick:
      return {action.click().has_target() ? PlaceOf(action.click().target()) : pointer};
    case v1::Action::kScroll:
      return {action.scroll().has_target() ? PlaceOf(action.scroll().target()) : pointer};
    case v1::Action::kMove:
      return {PlaceOf(action.move().target())};
    case v1::Action::kButtonDown:
    case v1::Action::kButtonUp:
      return {pointer};
    case v1::Action::kDrag: {
      std::vector<Place> path;
      for (const v1::Target& target : action.drag().path()) path.push_back(PlaceOf(target));
      return path;
    }
    default:
      return {};
  }
}

bool StaysInside(const std::vector<Place>& path, const Regions& regions) {
  const v1::Point* previous = nullptr;
  for (const Place& place : path) {
    const v1::Point* point = place.point ? &*place.point : nullptr;
    if (point == nullptr ? !place.named : !IsInside(*point, regions)) return false;
    if (previous != nullptr && point != nullptr && !LineIsInside(*previous, *point, regions))
      return false;
    previous = point;
  }
  return true;
}

bool UsesPagePointer(const v1::BrowserAction& action) {
  return PressesInPage(action) || action.has_move() || action.has_scroll();
}

bool MayPressInside(const v1::Action& action, const Place& pointer, const Regions& regions) {
  if (regions.empty() || action.has_move() || action.has_scroll()) return false;
  if (PressesInPage(action.browser())) return true;
  const std::vector<Place> path = PathOf(action, pointer);
  const auto may_be_inside = [&](const Place& place) {
    return !place.point || IsInside(*place.point, regions);
  };
  return !path.empty() && (may_be_inside(path.front()) || may_be_inside(path.back()));
}

}  // namespace steadyhand::policy
