#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include <absl/status/statusor.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/screen/changes.h"
#include "services/lib/image/png_encoder.h"
#include "services/lib/session/wire.h"

namespace steadyhand::executor {

using image::Bitmap;

// Our copy of a desktop's screen, which tells real changes from mere drawing.
class Screen {
 public:
  explicit Screen(Desktop& desktop) : desktop_(desktop) {}

  // As of the last update.
  const Bitmap& bitmap() const { return bitmap_; }
  // Grows whenever a pixel of it changes.
  uint64_t version() const { return version_; }

  // Copies the whole screen, and returns what has changed.
  absl::StatusOr<std::vector<Change>> Update();
  // The same for a caller that only wants the pixels, in a fraction of the time.
  absl::Status UpdatePixels();
  // Waits until something is drawn, copies that, and returns what has changed, which may be
  // nothing.
  absl::StatusOr<std::vector<Change>> AwaitDrawing(absl::Duration timeout,
                                                   const std::stop_token& stop);

  // A PNG of an area of the copy. The last one is reused while no pixel has changed.
  const wire::Blob& Encode(image::Rect area, image::Size size);

 private:
  struct Encoded {
    image::Rect area;
    image::Size size;
    wire::Blob png;
  };

  // Returns whether the copy had to take a new size.
  absl::StatusOr<bool> FollowSize();
  absl::StatusOr<std::vector<Change>> Copy(std::optional<image::Rect> drawn);
  void NoteChange();

  Desktop& desktop_;
  Bitmap bitmap_;
  uint64_t version_ = 1;
  image::PngEncoder encoder_;
  std::optional<Encoded> encoded_;
};

}  // namespace steadyhand::executor
