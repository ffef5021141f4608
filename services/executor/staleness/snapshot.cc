#include "services/executor/staleness/snapshot.h"

#include <algorithm>
#include <cstring>

namespace steadyhand::executor {
namespace {

int SquaresAlong(int pixels) { return (pixels + kSquare - 1) / kSquare; }

size_t BytesOf(int pixels) { return static_cast<size_t>(pixels) * image::BitmapView::kPixelBytes; }

}  // namespace

Squares::Squares(image::Size screen)
    : columns_(SquaresAlong(screen.width)),
      rows_(SquaresAlong(screen.height)),
      changed_(static_cast<size_t>(columns_) * rows_) {}

void Squares::Add(int x, int y) {
  changed_[static_cast<size_t>(y / kSquare) * columns_ + x / kSquare] = true;
  empty_ = false;
}

bool Squares::Has(int x, int y) const {
  return x >= 0 && y >= 0 && x / kSquare < columns_ && y / kSquare < rows_ &&
         changed_[static_cast<size_t>(y / kSquare) * columns_ + x / kSquare];
}

bool Squares::HasNear(int x, int y) const {
  for (const int down : {0, -kSquare, kSquare}) {
    if (Has(x, y + down) || Has(x - kSquare, y + down) || Has(x + kSquare, y + down)) return true;
  }
  return false;
}

Squares Snapshot::Update(image::BitmapView screen, const std::vector<bool>& drawn_rows) {
  if (screen.size != size_) bands_.assign(SquaresAlong(screen.size.height), nullptr);
  size_ = screen.size;
  Squares changed(size_);
  for (int top = 0; top < size_.height; top += kSquare) {
    std::shared_ptr<const Band>& band = bands_[top / kSquare];
    const int height = std::min(kSquare, size_.height - top);
    const bool drawn =
        drawn_rows.empty() ||
        std::count(drawn_rows.begin() + top, drawn_rows.begin() + top + height, true) > 0;
    if (band != nullptr && (!drawn || Matches(screen, {0, top, size_.width, height}))) continue;
    for (int left = 0; left < size_.width; left += kSquare) {
      const image::Rect square = {left, top, std::min(kSquare, size_.width - left), height};
      if (band == nullptr || !Matches(screen, square)) changed.Add(left, top);
    }
    auto fresh = std::make_shared<Band>();
    fresh->reserve(BytesOf(size_.width) * height);
    for (int y = top; y < top + height; ++y)
      fresh->insert(fresh->end(), screen.Row(y), screen.Row(y) + BytesOf(size_.width));
    band = std::move(fresh);
  }
  return changed;
}

bool Snapshot::Matches(image::BitmapView screen, image::Rect area) const {
  for (int y = area.y; y < area.y + area.height; ++y) {
    if (std::memcmp(Pixel(area.x, y), screen.Row(y) + BytesOf(area.x), BytesOf(area.width)) != 0)
      return false;
  }
  return true;
}

Bitmap Snapshot::Crop(image::Rect area) const {
  Bitmap crop = {{area.width, area.height}, Band(BytesOf(area.width) * area.height)};
  CopyInto(crop, area, area);
  return crop;
}

void Snapshot::CopyInto(Bitmap& crop, image::Rect area, image::Rect part) const {
  if (IsEmpty(part)) return;
  for (int y = part.y; y < part.y + part.height; ++y) {
    std::memcpy(&crop.bytes[BytesOf(area.width) * (y - area.y) + BytesOf(part.x - area.x)],
                Pixel(part.x, y), BytesOf(part.width));
  }
}

size_t Snapshot::BytesNotSharedWith(const Snapshot& other) const {
  size_t bytes = 0;
  for (size_t i = 0; i < bands_.size(); ++i) {
    if (i >= other.bands_.size() || bands_[i] != other.bands_[i]) bytes += bands_[i]->size();
  }
  return bytes;
}

const uint8_t* Snapshot::Pixel(int x, int y) const {
  return bands_[y / kSquare]->data() + BytesOf(size_.width) * (y % kSquare) + BytesOf(x);
}

}  // namespace steadyhand::executor
