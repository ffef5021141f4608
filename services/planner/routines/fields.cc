#include "services/planner/routines/fields.h"

#include <algorithm>

#include "services/lib/likeness/comparison.h"

namespace steadyhand::planner {
namespace {

using image::BitmapView;
using image::Rect;
using likeness::Contrast;
using likeness::IsAllOfColour;
using likeness::Offset;

constexpr int kTallestLine = 56;
constexpr int kMostPadding = 8;
constexpr int kWidestCaret = 3;
constexpr int kLabelWidth = 160;
constexpr int kLabelHeight = 20;

// Whether the change is a whole control's, as when it loses its focus ring.
bool HasOutline(const Picture& before, const Picture& after, Rect box) {
  int changed = 0;
  for (int x = box.x; x < box.x + box.width; ++x) {
    const Offset at = {x, box.y};
    changed += Contrast(before.pixels.view(), at, after.pixels.view(), at) != 0 ? 1 : 0;
  }
  return box.width > kTallestLine && changed * 5 > box.width * 4;
}

// The text with the blank around it, up to its field's border.
Rect RoomAround(BitmapView pixels, Rect text, Rect window) {
  const auto is_inside = [&](Rect strip) { return Intersection(strip, window) == strip; };
  // Row by row, since a tall caret reaches into the blur of the border.
  const auto is_like = [&](int x, int sample) {
    if (!is_inside({x, text.y, 1, text.height}) || !is_inside({sample, text.y, 1, text.height}))
      return false;
    for (int y = text.y; y < text.y + text.height; ++y) {
      if (Contrast(pixels, {x, y}, pixels, {sample, y}) != 0) return false;
    }
    return true;
  };
  const auto reach = [&](int first, int step) {
    int x = first;
    while (is_like(x, first)) x += step;
    return x - step;
  };
  const int left = reach(text.x - 1, -1);
  const int right = reach(text.x + text.width, 1);
  Rect rows = text;
  const Offset blank = {text.x + text.width, text.y + text.height / 2};
  for (int i = 0; i < kMostPadding && likeness::Holds(window, blank); ++i) {
    // Only as wide as the text, since the corners may be round.
    for (const Rect strip : {Rect{rows.x, rows.y - 1, rows.width, 1},
                             Rect{rows.x, rows.y + rows.height, rows.width, 1}}) {
      if (is_inside(strip) && IsAllOfColour(pixels, strip, blank)) rows = Union(rows, strip);
    }
  }
  return {left, rows.y, right - left + 1, rows.height};
}

bool IsSameWindow(const v1::Window& a, const v1::Window& b) {
  return a.window_class() == b.window_class() && a.bounds().width() == b.bounds().width() &&
         a.bounds().height() == b.bounds().height();
}

}  // namespace

std::vector<likeness::Patch> ChangesBetween(const Picture& before, const Picture& after) {
  if (before.pixels.size != after.pixels.size) return {};
  const likeness::FrameScale scale(after.sight.frame);
  return likeness::Differences::Between(before.pixels.view(), after.pixels.view(),
                                        likeness::AreasOf(after.sight.front, scale))
      .Patches();
}

void Fields::Add(const Picture& before, const Picture& after, int count,
                 const std::vector<Rect>& attention) {
  const BitmapView pixels = after.pixels.view();
  const Rect window =
      likeness::AreasOf(after.sight.front, likeness::FrameScale(after.sight.frame))[0];
  std::vector<Field> found;
  for (const likeness::Patch& change : ChangesBetween(before, after)) {
    const Rect text = change.box;
    if (text.height > kTallestLine) continue;
    found.push_back(
        {.window = after.sight.front.window(),
         .text = text,
         .box = HasOutline(before, after, text) ? text : RoomAround(pixels, text, window)});
  }
  // The other lines may be search results, which must not be overlooked.
  if (std::ssize(found) > count) {
    std::erase_if(found, [&](const Field& field) {
      return std::ranges::none_of(attention, [&](Rect place) { return Meet(place, field.box); });
    });
  }
  if (std::ssize(found) > count) return;
  for (Field& field : found) {
    field.area = Intersection(Grown(field.box, kLabelWidth, kLabelHeight), window);
    field.pixels = likeness::CopyOf(pixels.Crop(field.area));
    fields_.push_back(std::move(field));
  }
}

// By most of the edges around it. Neighbours gain and lose the focus meanwhile.
bool Fields::IsStillAt(const Field& field, BitmapView screen, Offset by) {
  const Rect area = likeness::Moved(field.area, by);
  if (Intersection(area, Whole(screen.size)) != area) return false;
  const BitmapView then = field.pixels.view();
  const Rect own = Grown(likeness::Moved(field.box, {-field.area.x, -field.area.y}), 4, 4);
  int edges = 0;
  int kept = 0;
  for (int y = 0; y < area.height; ++y) {
    for (int x = 1; x < area.width; ++x) {
      if (likeness::Holds(own, {x, y}) || Contrast(then, {x, y}, then, {x - 1, y}) == 0) continue;
      edges += 1;
      kept += Contrast(then, {x, y}, screen, {area.x + x, area.y + y}) == 0 ? 1 : 0;
    }
  }
  return kept * 10 >= edges * 7;
}

std::vector<Rect> Fields::In(const Picture& picture) const {
  const likeness::FrameScale scale(picture.sight.frame);
  const v1::Window& window = picture.sight.front.window();
  const BitmapView screen = picture.pixels.view();
  std::vector<Rect> boxes;
  for (const Field& field : fields_) {
    if (!IsSameWindow(field.window, window)) continue;
    Offset by = scale.ToFrame(Offset{window.bounds().x() - field.window.bounds().x(),
                                     window.bounds().y() - field.window.bounds().y()});
    if (!IsStillAt(field, screen, by)) {
      // The form may have scrolled. The caret, at the text's end, has gone by then.
      const Offset corner = {field.area.x, field.area.y};
      Rect text = likeness::Moved(field.text, Offset() - corner);
      text.width -= kWidestCaret;
      const std::vector<Offset> copies = likeness::FindCopies(
          field.pixels.view(), text, {}, screen, likeness::AreasOf(picture.sight.front, scale)[0]);
      if (copies.size() != 1 || !IsStillAt(field, screen, copies[0] - corner)) continue;
      by = copies[0] - corner;
    }
    const Rect box = likeness::Moved(field.box, by);
    if (likeness::InkedColumns(screen, box) > 1 + scale.blur())
      boxes.push_back(scale.ToNative(box));
  }
  return boxes;
}

}  // namespace steadyhand::planner
