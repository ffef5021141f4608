#include "services/lib/observation/ink.h"

#include <algorithm>
#include <cstdlib>

namespace steadyhand::observation {
namespace {

// Neighbours in a gradient or a shadow differ by no more.
constexpr int kFlatStep = 3;
// The bands of a glossy bar or button differ by no more.
constexpr int kBandStep = 24;
// No letter of a sensible size covers as much.
constexpr int kLargeSurfacePixels = 4000;
constexpr int kWidestLetter = 80;
constexpr image::Size kSmallestSurface = {16, 9};
// Fainter marks are not text.
constexpr int kFaintestInk = 24;
constexpr int kFaintestLetter = 40;
// Thin letters have no straight stroke that is as long.
constexpr int kShortestRule = 28;
constexpr int kThickestRule = 2;

// Pixels are named by their index, row by row.
using Pixels = std::vector<int>;

GreyPicture Brightness(image::BitmapView screen) {
  GreyPicture grey = {screen.size};
  grey.shades.reserve(static_cast<size_t>(screen.size.width) * screen.size.height);
  for (int y = 0; y < screen.size.height; ++y) {
    const uint8_t* pixel = screen.Row(y);
    for (int x = 0; x < screen.size.width; ++x, pixel += image::BitmapView::kPixelBytes)
      grey.shades.push_back((29 * pixel[0] + 150 * pixel[1] + 77 * pixel[2]) >> 8);
  }
  return grey;
}

template <typename Visit>
void ForNeighbours(image::Size size, int pixel, Visit visit) {
  const int x = pixel % size.width;
  if (x > 0) visit(pixel - 1);
  if (x + 1 < size.width) visit(pixel + 1);
  if (pixel >= size.width) visit(pixel - size.width);
  if (pixel + size.width < size.width * size.height) visit(pixel + size.width);
}

// Visits each group of pixels in which `joins(pixel, neighbour)` links all.
template <typename Joins, typename Visit>
void ForGroups(image::Size size, Joins joins, Visit visit) {
  std::vector<uint8_t> seen(static_cast<size_t>(size.width) * size.height);
  Pixels group;
  for (int first = 0; first < std::ssize(seen); ++first) {
    if (seen[first] != 0) continue;
    seen[first] = 1;
    group.assign(1, first);
    for (size_t next = 0; next < group.size(); ++next) {
      const int pixel = group[next];
      ForNeighbours(size, pixel, [&](int neighbour) {
        if (seen[neighbour] != 0 || !joins(pixel, neighbour)) return;
        seen[neighbour] = 1;
        group.push_back(neighbour);
      });
    }
    visit(group);
  }
}

// Whether an area of one colour is something to write on, and not the inside of a large letter.
bool IsSurface(const Pixels& area, int stride) {
  if (std::ssize(area) >= kLargeSurfacePixels) return true;
  if (std::ssize(area) < kSmallestSurface.width * kSmallestSurface.height / 2) return false;
  const auto column = [&](int pixel) { return pixel % stride; };
  const auto row = [&](int pixel) { return pixel / stride; };
  const auto across = std::ranges::minmax(area, {}, column);
  const auto down = std::ranges::minmax(area);
  const int width = column(across.max) - column(across.min) + 1;
  const int height = row(down.max) - row(down.min) + 1;
  if (width < kSmallestSurface.width || height < kSmallestSurface.height) return false;
  if (width >= kWidestLetter && std::ssize(area) >= int64_t{width} * kSmallestSurface.height)
    return true;
  const auto flat_ends = std::min(std::ranges::count(area, row(down.min), row),
                                  std::ranges::count(area, row(down.max), row));
  const auto flat_sides = std::min(std::ranges::count(area, column(across.min), column),
                                   std::ranges::count(area, column(across.max), column));
  // No letter is so wide, and none is flat on all four sides.
  if (width >= 2 * height) return 3 * flat_ends >= width;
  return 4 * flat_ends >= 3 * width && 4 * flat_sides >= 3 * height;
}

bool AreOneArea(const GreyPicture& grey, int a, int b) {
  const auto is_in_band = [&](int pixel) {
    constexpr int kReach = 3;
    if (pixel < kReach || pixel + kReach >= std::ssize(grey.shades)) return false;
    const auto middle = grey.shades.begin() + pixel;
    return std::count(middle - kReach, middle + kReach + 1, *middle) == 2 * kReach + 1;
  };
  const int step = std::abs(grey.shades[a] - grey.shades[b]);
  return step <= kFlatStep || (step <= kBandStep && is_in_band(a) && is_in_band(b));
}

// For each pixel, the nearest surface and its shade there.
struct Ground {
  std::vector<int> surface;
  std::vector<uint8_t> shade;
};

Ground FindGround(const GreyPicture& grey) {
  Ground ground = {std::vector<int>(grey.shades.size()), grey.shades};
  Pixels reached;
  int surfaces = 0;
  ForGroups(
      grey.size, [&](int a, int b) { return AreOneArea(grey, a, b); },
      [&](const Pixels& area) {
        if (!IsSurface(area, grey.size.width)) return;
        ++surfaces;
        for (const int pixel : area) ground.surface[pixel] = surfaces;
        reached.insert(reached.end(), area.begin(), area.end());
      });
  for (size_t next = 0; next < reached.size(); ++next) {
    const int pixel = reached[next];
    ForNeighbours(grey.size, pixel, [&](int neighbour) {
      if (ground.surface[neighbour] != 0) return;
      ground.surface[neighbour] = ground.surface[pixel];
      ground.shade[neighbour] = ground.shade[pixel];
      reached.push_back(neighbour);
    });
  }
  return ground;
}

// A border lies where two surfaces meet.
void EraseBorders(const Ground& ground, GreyPicture& ink) {
  for (int pixel = 0; pixel < std::ssize(ink.shades); ++pixel) {
    ForNeighbours(ink.size, pixel, [&](int neighbour) {
      if (ground.surface[neighbour] == ground.surface[pixel]) return;
      ForNeighbours(ink.size, pixel, [&](int near) { ink.shades[near] = 0; });
    });
  }
}

// For each pixel, the length of the unbroken run of ink through it, across or down.
std::vector<uint8_t> RunLengths(const GreyPicture& ink, bool down) {
  const auto [width, height] = ink.size;
  const int step = down ? width : 1;
  const int length = down ? height : width;
  std::vector<uint8_t> lengths(ink.shades.size());
  for (int line = 0; line < (down ? width : height); ++line) {
    const int first = down ? line : line * width;
    for (int start = 0, end = 0; start < length; start = ++end) {
      while (end < length && ink.shades[first + end * step] >= kFaintestInk) ++end;
      for (int i = start; i < end; ++i) lengths[first + i * step] = std::min(end - start, 255);
    }
  }
  return lengths;
}

// Underlines, separators and dotted focus rings. A letter that crosses one keeps its part of it.
void EraseRules(GreyPicture& ink) {
  const std::vector<uint8_t> across = RunLengths(ink, false);
  const std::vector<uint8_t> down = RunLengths(ink, true);
  // The sides of a focus ring often touch the letters, so only its top and bottom stand free.
  const auto is_dot = [&](int pixel, int step) {
    return pixel >= 0 && pixel < std::ssize(down) && down[pixel] == 1 &&
           (std::abs(step) > 2 || across[pixel] == 1);
  };
  for (int pixel = 0; pixel < std::ssize(ink.shades); ++pixel) {
    const auto [thickness, length] = std::minmax(across[pixel], down[pixel]);
    if (length >= kShortestRule && thickness <= kThickestRule) ink.shades[pixel] = 0;
    if (down[pixel] != 1) continue;
    for (const int step : {2, -2, 2 * ink.size.width, -2 * ink.size.width}) {
      const auto goes_on = [&](int dots) { return is_dot(pixel + dots * step, step); };
      if (goes_on(0) && goes_on(1) && goes_on(2) && goes_on(3)) ink.shades[pixel] = 0;
    }
  }
}

// Makes grey text as dark as black text.
GreyPicture Print(const GreyPicture& ink) {
  GreyPicture paper = {ink.size, std::vector<uint8_t>(ink.shades.size(), 255)};
  ForGroups(
      ink.size, [&](int a, int b) { return ink.shades[a] > 0 && ink.shades[b] > 0; },
      [&](const Pixels& mark) {
        int darkest = 0;
        for (const int pixel : mark) darkest = std::max<int>(darkest, ink.shades[pixel]);
        if (darkest < kFaintestLetter) return;
        for (const int pixel : mark) paper.shades[pixel] = 255 - 255 * ink.shades[pixel] / darkest;
      });
  return paper;
}

}  // namespace

GreyPicture ExtractInk(image::BitmapView screen) {
  GreyPicture ink = Brightness(screen);
  const Ground ground = FindGround(ink);
  for (size_t pixel = 0; pixel < ink.shades.size(); ++pixel)
    ink.shades[pixel] = std::abs(ink.shades[pixel] - ground.shade[pixel]);
  EraseBorders(ground, ink);
  EraseRules(ink);
  return Print(ink);
}

}  // namespace steadyhand::observation
