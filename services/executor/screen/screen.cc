#include "services/executor/screen/screen.h"

#include <cstring>

#include "services/lib/base/status.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::executor {

absl::StatusOr<std::vector<Change>> Screen::Update() {
  // What was drawn so far is about to be copied, and should wake nobody.
  RETURN_IF_ERROR(desktop_.AwaitDamage(absl::ZeroDuration(), {}).status());
  return Copy(std::nullopt);
}

absl::Status Screen::UpdatePixels() {
  RETURN_IF_ERROR(desktop_.AwaitDamage(absl::ZeroDuration(), {}).status());
  RETURN_IF_ERROR(FollowSize().status());
  const image::Size size = bitmap_.size;
  ASSIGN_OR_RETURN(const image::BitmapView fresh,
                   desktop_.Capture({0, 0, size.width, size.height}));
  const size_t row_bytes = size.width * image::BitmapView::kPixelBytes;
  for (int y = 0; y < size.height; ++y) {
    uint8_t* row = &bitmap_.bytes[y * row_bytes];
    if (std::memcmp(row, fresh.Row(y), row_bytes) == 0) continue;
    std::memcpy(row, fresh.Row(y), row_bytes);
    NoteChange();
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Change>> Screen::AwaitDrawing(absl::Duration timeout,
                                                         const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::optional<image::Rect> drawn, desktop_.AwaitDamage(timeout, stop));
  if (!drawn) return std::vector<Change>();
  return Copy(drawn);
}

absl::StatusOr<bool> Screen::FollowSize() {
  RETURN_IF_ERROR(desktop_.Refresh());
  const image::Size size = desktop_.size();
  if (size == bitmap_.size) return false;
  bitmap_ = {size, std::vector<uint8_t>(image::BitmapView::kPixelBytes * size.width * size.height)};
  NoteChange();
  return true;
}

absl::StatusOr<std::vector<Change>> Screen::Copy(std::optional<image::Rect> drawn) {
  ASSIGN_OR_RETURN(const bool resized, FollowSize());
  if (resized) drawn.reset();
  const image::Size size = bitmap_.size;
  const image::Rect whole = {0, 0, size.width, size.height};
  const image::Rect area = Intersection(drawn.value_or(whole), whole);
  if (IsEmpty(area)) return std::vector<Change>();

  ASSIGN_OR_RETURN(const image::BitmapView fresh, desktop_.Capture(area));
  std::vector<Change> changes = FindChanges(bitmap_.view().Crop(area), fresh);
  for (Change& change : changes) {
    image::Rect& bounds = change.bounds;
    const image::BitmapView source = fresh.Crop(bounds);
    bounds.x += area.x;
    bounds.y += area.y;
    for (int y = 0; y < bounds.height; ++y) {
      const size_t first = static_cast<size_t>(bounds.y + y) * size.width + bounds.x;
      std::memcpy(&bitmap_.bytes[first * image::BitmapView::kPixelBytes], source.Row(y),
                  size_t{image::BitmapView::kPixelBytes} * bounds.width);
    }
    NoteChange();
  }
  return changes;
}

void Screen::NoteChange() {
  encoded_.reset();
  ++version_;
}

const wire::Blob& Screen::Encode(image::Rect area, image::Size size) {
  if (!encoded_ || encoded_->area != area || encoded_->size != size) {
    encoded_ = Encoded{area, size,
                       MakeBlob(encoder_.Encode(bitmap_.view().Crop(area), size), "image/png")};
  }
  return encoded_->png;
}

}  // namespace steadyhand::executor
