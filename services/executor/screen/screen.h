#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include <absl/status/statusor.h>

#include "services/executor/desktop/view.h"
#include "services/executor/screen/changes.h"
#include "services/lib/image/png_encoder.h"
#include "services/lib/session/wire.h"

namespace steadyhand::executor {

using image::Bitmap;

// Our copy of a desktop's screen, which tells real changes from mere drawing.
class Screen {
 public:
  explicit Screen(DesktopView& desktop) : desktop_(desktop) {}

  // As of the last update.
  const Bitmap& bitmap() const { return bitmap_; }
  // Grows whenever a pixel of it changes.
  uint64_t version() const { return version_; }
  // For each row, whether it has changed since that version.
  std::vector<bool> RowsChangedSince(uint64_t version) const;

  // Brings the whole copy up to date, and returns what has changed.
  absl::StatusOr<std::vector<Change>> Update();
  // The same for a caller that only wants the pixels, in a fraction of the time.
  absl::Status UpdatePixels();
  // Waits until something is drawn, copies that, and returns what has changed, which may be
  // nothing.
  absl::StatusOr<std::vector<Change>> AwaitDrawing(absl::Duration timeout,
                                                   const std::stop_token& stop);

  // A PNG of an area of the copy. What has not changed since the last one is reused.
  const wire::Blob& Encode(image::Rect area, image::Size size);

 private:
  struct Encoded {
    image::Rect area;
    image::Size size;
    uint64_t version = 0;
    wire::Blob png;
  };

  // The area in which the screen may differ from the copy, which it gives the screen's size.
  absl::StatusOr<image::Rect> FindOutdated();
  // The same, if only `drawn` has been drawn on.
  absl::StatusOr<image::Rect> FindOutdated(image::Rect drawn);
  absl::StatusOr<std::vector<Change>> Copy(image::Rect area);
  uint8_t* PixelAt(int x, int y);
  void NoteChange(int top, int rows);

  DesktopView& desktop_;
  Bitmap bitmap_;
  uint64_t version_ = 1;
  // The version that each row's last change made.
  std::vector<uint64_t> row_versions_;
  // Drawn on but not yet copied. It outlasts a capture that fails.
  image::Rect outdated_;
  image::PngEncoder encoder_;
  std::optional<Encoded> encoded_;
};

}  // namespace steadyhand::executor
