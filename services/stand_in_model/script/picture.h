#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

namespace steadyhand::stand_in {

// Red, green, blue and alpha.
using Pixel = std::array<uint8_t, 4>;

struct Picture {
  int width = 0;
  int height = 0;
  // Row after row.
  std::vector<Pixel> pixels;
};

struct Point {
  int x = 0;
  int y = 0;
  bool operator==(const Point&) const = default;
};

// At most 8000 pixels a side.
absl::StatusOr<Picture> DecodePng(absl::string_view bytes);

// In both, two pixels match if no channel differs by more than `tolerance`.

// The middle of the largest connected patch of `color`, or its pixel nearest to that.
std::optional<Point> FindColor(const Picture& screen, Pixel color, int tolerance);
// The middle of the first place, in reading order, that matches the opaque pixels of `wanted`.
std::optional<Point> FindPicture(const Picture& screen, const Picture& wanted, int tolerance);

}  // namespace steadyhand::stand_in
