#include "services/stand_in_model/script/picture.h"

#include <png.h>

#include <algorithm>
#include <cstdlib>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

namespace steadyhand::stand_in {
namespace {

constexpr unsigned kMaxSide = 8000;

int Distance(Pixel a, Pixel b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

// Takes the patch around `start` out of `unvisited`.
std::vector<Point> TakePatch(const Picture& screen, Point start, std::vector<bool>& unvisited) {
  std::vector<Point> patch;
  const auto take = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= screen.width || y >= screen.height) return;
    if (!unvisited[y * screen.width + x]) return;
    unvisited[y * screen.width + x] = false;
    patch.push_back({x, y});
  };
  take(start.x, start.y);
  for (size_t done = 0; done < patch.size();) {
    const auto [x, y] = patch[done++];
    take(x - 1, y);
    take(x + 1, y);
    take(x, y - 1);
    take(x, y + 1);
  }
  return patch;
}

Point MiddleOf(const std::vector<Point>& patch) {
  const auto [left, right] = std::ranges::minmax(patch, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(patch, {}, &Point::y);
  const Point middle{(left.x + right.x + 1) / 2, (top.y + bottom.y + 1) / 2};
  return std::ranges::min(patch, {}, [middle](Point point) {
    return std::abs(point.x - middle.x) + std::abs(point.y - middle.y);
  });
}

}  // namespace

absl::StatusOr<Picture> DecodePng(absl::string_view bytes) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const absl::Cleanup release = [&image] { png_image_free(&image); };
  const auto unreadable = [&image] {
    return absl::InvalidArgumentError(absl::StrCat("not a readable PNG: ", image.message));
  };
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) {
    return unreadable();
  }
  if (std::max(image.width, image.height) > kMaxSide) {
    return absl::InvalidArgumentError(absl::StrCat("more than ", kMaxSide, " pixels a side"));
  }
  image.format = PNG_FORMAT_RGBA;
  Picture picture{static_cast<int>(image.width), static_cast<int>(image.height),
                  std::vector<Pixel>(size_t{image.width} * image.height)};
  if (png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr) == 0) {
    return unreadable();
  }
  return picture;
}

std::optional<Point> FindColor(const Picture& screen, Pixel color, int tolerance) {
  std::vector<bool> unvisited(screen.pixels.size());
  for (size_t i = 0; i < unvisited.size(); ++i) {
    if (Distance(screen.pixels[i], color) <= tolerance) unvisited[i] = true;
  }
  std::vector<Point> largest;
  for (int i = 0; i < screen.width * screen.height; ++i) {
    if (!unvisited[i]) continue;
    std::vector<Point> patch = TakePatch(screen, {i % screen.width, i / screen.width}, unvisited);
    if (patch.size() > largest.size()) largest = std::move(patch);
  }
  if (largest.empty()) return std::nullopt;
  return MiddleOf(largest);
}

std::optional<Point> FindPicture(const Picture& screen, const Picture& wanted, int tolerance) {
  struct Probe {
    int offset;
    Pixel pixel;
  };
  std::vector<Probe> probes;
  for (int i = 0; i < wanted.width * wanted.height; ++i) {
    if (wanted.pixels[i][3] != UINT8_MAX) continue;
    probes.push_back({i / wanted.width * screen.width + i % wanted.width, wanted.pixels[i]});
  }
  if (probes.empty()) return std::nullopt;
  // Pixels unlike the picture's corner come first, so that plain background is ruled out at once.
  std::ranges::partition(probes, [&, corner = probes[0].pixel](const Probe& probe) {
    return Distance(probe.pixel, corner) > 2 * tolerance;
  });
  for (int y = 0; y + wanted.height <= screen.height; ++y) {
    for (int x = 0; x + wanted.width <= screen.width; ++x) {
      const auto matches = [&](const Probe& probe) {
        const Pixel seen = screen.pixels[y * screen.width + x + probe.offset];
        return Distance(seen, probe.pixel) <= tolerance;
      };
      if (std::ranges::all_of(probes, matches)) {
        return Point{x + wanted.width / 2, y + wanted.height / 2};
      }
    }
  }
  return std::nullopt;
}

}  // namespace steadyhand::stand_in
