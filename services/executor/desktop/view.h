#pragma once

#include <optional>
#include <stop_token>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/image/bitmap.h"

namespace steadyhand::executor {

struct Point {
  int x = 0;
  int y = 0;

  bool operator==(const Point&) const = default;
};

// What can be seen of a desktop. Not thread-safe.
//
// Every call is UNAVAILABLE once the display is gone or has stopped answering, which is for good.
class DesktopView {
 public:
  virtual ~DesktopView() = default;

  // The screen's size as of the last `Refresh`.
  virtual image::Size size() const = 0;
  // Checks that the display answers, and learns of a new size.
  virtual absl::Status Refresh() = 0;
  // The pixels of `area`, which lies on the screen. They are valid until the next call.
  virtual absl::StatusOr<image::BitmapView> Capture(image::Rect area) = 0;
  // A rectangle around all that was drawn since the last one was returned; its pixels may be the
  // same as before. Nothing if `timeout` passes or a stop is requested first.
  virtual absl::StatusOr<std::optional<image::Rect>> AwaitDamage(absl::Duration timeout,
                                                                 const std::stop_token& stop) = 0;
  // Whether no pixel can change without `AwaitDamage` telling of it at once.
  virtual bool reports_all_damage() const { return false; }
  virtual absl::StatusOr<Point> PointerPosition() = 0;
};

}  // namespace steadyhand::executor
