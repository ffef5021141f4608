#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "services/lib/image/rect.h"
#include "services/lib/observation/geometry.h"
#include "steadyhand/v1/screen.pb.h"

// Where two pictures differ, and where a part of one is in the other.
namespace steadyhand::likeness {

using image::BitmapView;
using image::Rect;
using observation::ToRect;

struct Offset {
  int x = 0;
  int y = 0;
  bool operator==(const Offset&) const = default;
};

inline Offset operator+(Offset a, Offset b) { return {a.x + b.x, a.y + b.y}; }
inline Offset operator-(Offset a, Offset b) { return {a.x - b.x, a.y - b.y}; }

Offset ToOffset(const v1::Point& point);
Rect Moved(Rect rect, Offset by);
bool Holds(Rect rect, Offset point);
bool AnyHolds(std::span<const Rect> rects, Offset point);

// Converts between a screen's own pixels and those of a frame of it. A rectangle is rounded
// outward.
class FrameScale {
 public:
  explicit FrameScale(const v1::Frame& frame);

  Offset ToFrame(Offset point) const;
  Offset ToNative(Offset point) const;
  Rect ToFrame(Rect rect) const;
  Rect ToNative(Rect rect) const;
  // How far the scaler smears a pixel, in those of the frame.
  int blur() const { return native == size ? 0 : 3; }

  const image::Size native;
  const image::Size size;
};

// The greatest difference of a colour channel, or 0 if that is too small for a person to notice.
int Contrast(BitmapView a, Offset in_a, BitmapView b, Offset in_b);

bool IsAllOfColour(BitmapView pixels, Rect area, Offset sample);
// How many of the area's columns have more than one colour. A caret makes one.
int InkedColumns(BitmapView pixels, Rect area);

// Pixels that differ and lie close together, such as those of a line of text.
struct Patch {
  Rect box;
  int64_t pixels = 0;
  int contrast = 0;
};

// Collects pixels that differ.
class Differences {
 public:
  explicit Differences(image::Size size);
  // Those within `area`, of two pictures of one size.
  static Differences Between(BitmapView a, BitmapView b, std::span<const Rect> areas);

  void Forgive(Rect area);
  void Forgive(Offset point) { contrast_[Index(point)] = 0; }
  bool Has(Offset point) const { return contrast_[Index(point)] != 0; }
  bool HasAnyIn(Rect area) const;
  // The largest first.
  std::vector<Patch> Patches() const;

 private:
  size_t Index(Offset point) const { return static_cast<size_t>(point.y) * size_.width + point.x; }

  image::Size size_;
  std::vector<uint8_t> contrast_;
};

// The offsets, two at most, by which `part` of `picture` has an exact copy within `area` of
// `other`. What lies in `ignored` does not count. None if the part is too plain to be told from
// others.
std::vector<Offset> FindCopies(BitmapView picture, Rect part, std::span<const Rect> ignored,
                               BitmapView other, Rect area);

image::Bitmap CopyOf(BitmapView pixels);

}  // namespace steadyhand::likeness
