#include "services/executor/screen/screen.h"

#include <algorithm>
#include <cstring>

#include "services/lib/base/status.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::executor {

std::vector<bool> Screen::RowsChangedSince(uint64_t version) const {
  std::vector<bool> changed(row_versions_.size());
  for (size_t y = 0; y < changed.size(); ++y) changed[y] = row_versions_[y] > version;
  return changed;
}

absl::StatusOr<std::vector<Change>> Screen::Update() {
  ASSIGN_OR_RETURN(const image::Rect area, FindOutdated());
  return Copy(area);
}

absl::Status Screen::UpdatePixels() {
  ASSIGN_OR_RETURN(const image::Rect area, FindOutdated());
  if (IsEmpty(area)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const image::BitmapView fresh, desktop_.Capture(area));
  outdated_ = {};
  const size_t row_bytes = size_t{image::BitmapView::kPixelBytes} * area.width;
  for (int y = 0; y < area.height; ++y) {
    uint8_t* row = PixelAt(area.x, area.y + y);
    if (std::memcmp(row, fresh.Row(y), row_bytes) == 0) continue;
    std::memcpy(row, fresh.Row(y), row_bytes);
    NoteChange(area.y + y, 1);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Change>> Screen::AwaitDrawing(absl::Duration timeout,
                                                         const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::optional<image::Rect> drawn, desktop_.AwaitDamage(timeout, stop));
  if (!drawn) return std::vector<Change>();
  ASSIGN_OR_RETURN(const image::Rect area, FindOutdated(*drawn));
  return Copy(area);
}

absl::StatusOr<image::Rect> Screen::FindOutdated() {
  ASSIGN_OR_RETURN(const std::optional<image::Rect> drawn,
                   desktop_.AwaitDamage(absl::ZeroDuration(), {}));
  return FindOutdated(desktop_.reports_all_damage() ? drawn.value_or(image::Rect())
                                                    : Whole(bitmap_.size));
}

absl::StatusOr<image::Rect> Screen::FindOutdated(image::Rect drawn) {
  outdated_ = Union(outdated_, drawn);
  RETURN_IF_ERROR(desktop_.Refresh());
  const image::Size size = desktop_.size();
  if (size != bitmap_.size) {
    bitmap_ = {size,
               std::vector<uint8_t>(image::BitmapView::kPixelBytes * size.width * size.height)};
    row_versions_.assign(size.height, ++version_);
    outdated_ = Whole(size);
  }
  return Intersection(outdated_, Whole(size));
}

absl::StatusOr<std::vector<Change>> Screen::Copy(image::Rect area) {
  if (IsEmpty(area)) return std::vector<Change>();
  ASSIGN_OR_RETURN(const image::BitmapView fresh, desktop_.Capture(area));
  outdated_ = {};
  std::vector<Change> changes = FindChanges(bitmap_.view().Crop(area), fresh);
  for (Change& change : changes) {
    image::Rect& bounds = change.bounds;
    const image::BitmapView source = fresh.Crop(bounds);
    bounds.x += area.x;
    bounds.y += area.y;
    for (int y = 0; y < bounds.height; ++y) {
      std::memcpy(PixelAt(bounds.x, bounds.y + y), source.Row(y),
                  size_t{image::BitmapView::kPixelBytes} * bounds.width);
    }
    NoteChange(bounds.y, bounds.height);
  }
  return changes;
}

uint8_t* Screen::PixelAt(int x, int y) {
  const size_t pixel = static_cast<size_t>(y) * bitmap_.size.width + x;
  return &bitmap_.bytes[pixel * image::BitmapView::kPixelBytes];
}

void Screen::NoteChange(int top, int rows) {
  std::fill_n(row_versions_.begin() + top, rows, ++version_);
}

const wire::Blob& Screen::Encode(image::Rect area, image::Size size) {
  const uint64_t known = encoded_ && encoded_->area == area ? encoded_->version : 0;
  if (known == version_ && encoded_->size == size) return encoded_->png;
  const std::vector<bool> changed = RowsChangedSince(known);
  const auto top = changed.begin() + area.y;
  std::string png =
      encoder_.EncodeChanged(bitmap_.view().Crop(area), size, {top, top + area.height});
  return encoded_.emplace(Encoded{area, size, version_, MakeBlob(std::move(png), "image/png")}).png;
}

}  // namespace steadyhand::executor
