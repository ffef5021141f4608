#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "services/executor/screen/screen.h"

namespace steadyhand::executor {

// The side of the squares in which a screen's changes are noted.
inline constexpr int kSquare = 16;

// The squares of a screen that have changed.
class Squares {
 public:
  explicit Squares(image::Size screen = {});

  void Add(int x, int y);
  bool empty() const { return empty_; }
  // Whether the square with that pixel has.
  bool Has(int x, int y) const;
  // Whether it or one of its neighbours has.
  bool HasNear(int x, int y) const;

 private:
  int columns_;
  int rows_;
  std::vector<bool> changed_;
  bool empty_ = true;
};

// The screen's pixels at one moment. Copies are cheap, and share the rows that have not changed.
class Snapshot {
 public:
  image::Size size() const { return size_; }

  // Takes on these pixels. A new size changes every square. Only the rows that are set in
  // `drawn_rows` can differ, unless it is empty.
  Squares Update(image::BitmapView screen, const std::vector<bool>& drawn_rows = {});

  // `area` lies on the screen, which has this size.
  bool Matches(image::BitmapView screen, image::Rect area) const;
  Bitmap Crop(image::Rect area) const;
  // Overwrites a part of `crop`, which shows `area`. The part lies in the area, or is empty.
  void CopyInto(Bitmap& crop, image::Rect area, image::Rect part) const;

  size_t BytesNotSharedWith(const Snapshot& other) const;

 private:
  using Band = std::vector<uint8_t>;

  const uint8_t* Pixel(int x, int y) const;

  image::Size size_;
  // Each is one square high.
  std::vector<std::shared_ptr<const Band>> bands_;
};

}  // namespace steadyhand::executor
