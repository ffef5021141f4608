#include "services/lib/likeness/pixels.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace steadyhand::likeness {
namespace {

constexpr int kUnnoticeable = 12;
// Patches are put together from cells of this size. Those that touch belong together, which bridges
// the gap between words and hardly that between lines.
constexpr image::Size kCell = {12, 3};
// A part needs this many pixels on an edge, of which a few are tried first.
constexpr size_t kFewestEdges = 40;
constexpr size_t kProbes = 24;

int Scaled(int length, int to, int from, int rounding) {
  const int64_t product = int64_t{length} * to + rounding;
  return static_cast<int>(product >= 0 ? product / from : -((from - 1 - product) / from));
}

Offset ScaledPoint(Offset point, image::Size to, image::Size from) {
  return {Scaled(point.x, to.width, from.width, from.width / 2),
          Scaled(point.y, to.height, from.height, from.height / 2)};
}

Rect ScaledRect(Rect rect, image::Size to, image::Size from) {
  const int x = Scaled(rect.x, to.width, from.width, 0);
  const int y = Scaled(rect.y, to.height, from.height, 0);
  return {x, y, Scaled(rect.x + rect.width, to.width, from.width, from.width - 1) - x,
          Scaled(rect.y + rect.height, to.height, from.height, from.height - 1) - y};
}

void Add(Patch& patch, const Patch& more) {
  patch.box = Union(patch.box, more.box);
  patch.pixels += more.pixels;
  patch.contrast = std::max(patch.contrast, more.contrast);
}

// Empties the cell and all that hang together with it.
Patch TakePatch(std::vector<Patch>& cells, image::Size grid, Offset first) {
  Patch patch;
  std::vector<Offset> pending = {first};
  while (!pending.empty()) {
    const Offset at = pending.back();
    pending.pop_back();
    if (!Holds(Whole(grid), at)) continue;
    Patch& cell = cells[static_cast<size_t>(at.y) * grid.width + at.x];
    if (cell.pixels == 0) continue;
    Add(patch, std::exchange(cell, {}));
    for (int i = 0; i < 9; ++i) pending.push_back(at + Offset{i % 3 - 1, i / 3 - 1});
  }
  return patch;
}

}  // namespace

Offset ToOffset(const v1::Point& point) { return {point.x(), point.y()}; }

Rect Moved(Rect rect, Offset by) { return {rect.x + by.x, rect.y + by.y, rect.width, rect.height}; }

bool Holds(Rect rect, Offset point) {
  return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y &&
         point.y < rect.y + rect.height;
}

bool AnyHolds(std::span<const Rect> rects, Offset point) {
  return std::ranges::any_of(rects, [&](Rect rect) { return Holds(rect, point); });
}

FrameScale::FrameScale(const v1::Frame& frame)
    : native{frame.native_size().width(), frame.native_size().height()},
      size{frame.size().width(), frame.size().height()} {}

Offset FrameScale::ToFrame(Offset point) const { return ScaledPoint(point, size, native); }
Offset FrameScale::ToNative(Offset point) const { return ScaledPoint(point, native, size); }
Rect FrameScale::ToFrame(Rect rect) const { return ScaledRect(rect, size, native); }
Rect FrameScale::ToNative(Rect rect) const { return ScaledRect(rect, native, size); }

int Contrast(BitmapView a, Offset in_a, BitmapView b, Offset in_b) {
  const uint8_t* first = a.Row(in_a.y) + ptrdiff_t{in_a.x} * BitmapView::kPixelBytes;
  const uint8_t* second = b.Row(in_b.y) + ptrdiff_t{in_b.x} * BitmapView::kPixelBytes;
  const int most = std::max({std::abs(first[0] - second[0]), std::abs(first[1] - second[1]),
                             std::abs(first[2] - second[2])});
  return most > kUnnoticeable ? most : 0;
}

bool IsAllOfColour(BitmapView pixels, Rect area, Offset sample) {
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      if (Contrast(pixels, {x, y}, pixels, sample) != 0) return false;
    }
  }
  return true;
}

int InkedColumns(BitmapView pixels, Rect area) {
  area = Intersection(area, Whole(pixels.size));
  int inked = 0;
  for (int x = area.x; x < area.x + area.width; ++x) {
    inked += IsAllOfColour(pixels, {x, area.y, 1, area.height}, {x, area.y}) ? 0 : 1;
  }
  return inked;
}

Differences::Differences(image::Size size)
    : size_(size), contrast_(static_cast<size_t>(size.width) * size.height) {}

Differences Differences::Between(BitmapView a, BitmapView b, std::span<const Rect> areas) {
  Differences found(a.size);
  for (const Rect given : areas) {
    const Rect area = Intersection(given, Whole(a.size));
    for (int y = area.y; y < area.y + area.height; ++y) {
      for (int x = area.x; x < area.x + area.width; ++x) {
        found.contrast_[found.Index({x, y})] = static_cast<uint8_t>(Contrast(a, {x, y}, b, {x, y}));
      }
    }
  }
  return found;
}

void Differences::Forgive(Rect area) {
  area = Intersection(area, Whole(size_));
  for (int y = area.y; y < area.y + area.height; ++y) {
    std::memset(&contrast_[Index({area.x, y})], 0, area.width);
  }
}

bool Differences::HasAnyIn(Rect area) const {
  area = Intersection(area, Whole(size_));
  for (int y = area.y; y < area.y + area.height; ++y) {
    const std::span row(&contrast_[Index({area.x, y})], area.width);
    if (std::ranges::count(row, 0) != area.width) return true;
  }
  return false;
}

std::vector<Patch> Differences::Patches() const {
  const image::Size grid = {size_.width / kCell.width + 1, size_.height / kCell.height + 1};
  std::vector<Patch> cells(static_cast<size_t>(grid.width) * grid.height);
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x) {
      const int contrast = contrast_[Index({x, y})];
      if (contrast == 0) continue;
      Add(cells[static_cast<size_t>(y / kCell.height) * grid.width + x / kCell.width],
          {{x, y, 1, 1}, 1, contrast});
    }
  }
  std::vector<Patch> patches;
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (cells[i].pixels == 0) continue;
    patches.push_back(TakePatch(cells, grid, {i % grid.width, i / grid.width}));
  }
  std::ranges::stable_sort(patches, std::greater(), &Patch::pixels);
  return patches;
}

std::vector<Offset> FindCopies(BitmapView picture, Rect part, std::span<const Rect> ignored,
                               BitmapView other, Rect area) {
  part = Intersection(part, Whole(picture.size));
  area = Intersection(area, Whole(other.size));
  std::vector<Offset> edges;
  std::vector<Offset> plain;
  for (int y = part.y; y < part.y + part.height; ++y) {
    for (int x = part.x; x < part.x + part.width; ++x) {
      if (AnyHolds(ignored, {x, y})) continue;
      const bool edge = x > part.x && Contrast(picture, {x, y}, picture, {x - 1, y}) != 0;
      (edge ? edges : plain).push_back({x, y});
    }
  }
  if (edges.size() < kFewestEdges) return {};
  std::vector<Offset> probes;
  for (size_t i = 0; i < kProbes; ++i) {
    const Offset edge = edges[i * edges.size() / kProbes];
    probes.push_back(edge);
    if (!AnyHolds(ignored, edge - Offset{1, 0})) probes.push_back(edge - Offset{1, 0});
  }

  std::vector<Offset> copies;
  for (int y = area.y; y + part.height <= area.y + area.height; ++y) {
    for (int x = area.x; x + part.width <= area.x + area.width; ++x) {
      const Offset by = {x - part.x, y - part.y};
      const auto same = [&](Offset at) { return Contrast(picture, at, other, at + by) == 0; };
      if (std::ranges::all_of(probes, same) && std::ranges::all_of(edges, same) &&
          std::ranges::all_of(plain, same)) {
        copies.push_back(by);
      }
      if (copies.size() == 2) return copies;
    }
  }
  return copies;
}

image::Bitmap CopyOf(BitmapView pixels) {
  image::Bitmap copy{pixels.size, {}};
  const size_t row_bytes = static_cast<size_t>(pixels.size.width) * BitmapView::kPixelBytes;
  for (int y = 0; y < pixels.size.height; ++y) {
    copy.bytes.insert(copy.bytes.end(), pixels.Row(y), pixels.Row(y) + row_bytes);
  }
  return copy;
}

}  // namespace steadyhand::likeness
