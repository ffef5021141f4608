#include "services/executor/screen/changes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace steadyhand::executor {
namespace {

constexpr int kTile = 16;
constexpr size_t kPixelBytes = image::BitmapView::kPixelBytes;

// Bit i is set if pixel i has another colour, of at most `kTile`. Without a branch for each pixel,
// so that the compiler can use vectors.
uint32_t DifferingPixels(const uint8_t* before, const uint8_t* after, int count) {
  constexpr auto kColour = std::bit_cast<uint32_t>(std::array<uint8_t, 4>{0xFF, 0xFF, 0xFF, 0});
  static constexpr auto kBits = [] {
    std::array<uint32_t, kTile> bits{};
    for (int i = 0; i < kTile; ++i) bits[i] = 1U << i;
    return bits;
  }();
  uint32_t differing = 0;
  for (int i = 0; i < count; ++i) {
    uint32_t was = 0;
    uint32_t is = 0;
    std::memcpy(&was, before + i * kPixelBytes, kPixelBytes);
    std::memcpy(&is, after + i * kPixelBytes, kPixelBytes);
    differing |= kBits[i] & -static_cast<uint32_t>(((was ^ is) & kColour) != 0);
  }
  return differing;
}

void Add(Change& sum, const Change& part) {
  sum.bounds = Union(sum.bounds, part.bounds);
  sum.pixels += part.pixels;
}

// What changed in each square of a grid.
class Tiles {
 public:
  explicit Tiles(image::Size size)
      : width_(size.width),
        columns_((size.width + kTile - 1) / kTile),
        rows_((size.height + kTile - 1) / kTile),
        tiles_(static_cast<size_t>(columns_) * rows_) {}

  void CompareRow(const uint8_t* before, const uint8_t* after, int y) {
    if (std::memcmp(before, after, width_ * kPixelBytes) == 0) return;
    for (int left = 0; left < width_; left += kTile) {
      const size_t offset = left * kPixelBytes;
      const uint32_t differing =
          DifferingPixels(before + offset, after + offset, std::min(kTile, width_ - left));
      if (differing == 0) continue;
      const int first = std::countr_zero(differing);
      const int width = static_cast<int>(std::bit_width(differing)) - first;
      Add(At(left / kTile, y / kTile), {{left + first, y, width, 1}, std::popcount(differing)});
    }
  }

  std::vector<Change> TakeClusters() {
    std::vector<Change> clusters;
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < columns_; ++column) {
        if (At(column, row).pixels > 0) clusters.push_back(TakeCluster(column, row));
      }
    }
    return clusters;
  }

 private:
  Change& At(int column, int row) { return tiles_[static_cast<size_t>(row) * columns_ + column]; }

  Change TakeCluster(int first_column, int first_row) {
    Change cluster = std::exchange(At(first_column, first_row), {});
    std::vector<std::pair<int, int>> pending = {{first_column, first_row}};
    while (!pending.empty()) {
      const auto [column, row] = pending.back();
      pending.pop_back();
      for (int r = std::max(row - 1, 0); r < std::min(row + 2, rows_); ++r) {
        for (int c = std::max(column - 1, 0); c < std::min(column + 2, columns_); ++c) {
          if (At(c, r).pixels == 0) continue;
          Add(cluster, std::exchange(At(c, r), {}));
          pending.emplace_back(c, r);
        }
      }
    }
    return cluster;
  }

  int width_;
  int columns_;
  int rows_;
  std::vector<Change> tiles_;
};

}  // namespace

std::vector<Change> FindChanges(image::BitmapView before, image::BitmapView after) {
  Tiles tiles(after.size);
  for (int y = 0; y < after.size.height; ++y) tiles.CompareRow(before.Row(y), after.Row(y), y);
  return tiles.TakeClusters();
}

image::Rect FindSharpChange(image::BitmapView before, image::BitmapView after, image::Rect area,
                            int shade) {
  image::Rect bounds;
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      const uint8_t* a = before.Row(y) + x * kPixelBytes;
      const uint8_t* b = after.Row(y) + x * kPixelBytes;
      if (std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])}) > shade) {
        bounds = Union(bounds, {x, y, 1, 1});
      }
    }
  }
  return bounds;
}

}  // namespace steadyhand::executor
