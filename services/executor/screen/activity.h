#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/time/time.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/screen/changes.h"

namespace steadyhand::executor {

// Sorts the screen's changes during one action into those worth waiting for and those that never
// end: blinking carets, and ambient spots such as spinners.
class Activity {
 public:
  // `earlier`: what changed between the last look at the screen and the action.
  explicit Activity(const std::vector<Change>& earlier);

  void Record(const std::vector<Change>& changes, absl::Time now);

  // When the screen last changed in a way worth waiting for.
  std::optional<absl::Time> last_change() const;
  int64_t changed_pixels() const { return changed_pixels_; }
  std::vector<image::Rect> AmbientSpots() const;

  // Whether two pictures differ by more than the feedback that a control gives to any click: a
  // shade for hovering or pressing, or a focus ring.
  bool ShowsEffect(image::BitmapView before, image::BitmapView after, Point pointer) const;

 private:
  // A small area that has changed.
  struct Spot {
    image::Rect bounds;
    absl::Time first_change;
    absl::Time last_change;
    int changes = 0;

    bool IsAmbient() const;
    bool PredatesAction() const { return first_change == absl::InfinitePast(); }
  };

  // Null if the change is too large for a spot, or there are too many.
  Spot* SpotFor(image::Rect bounds, absl::Time now);

  std::vector<Spot> spots_;
  std::optional<absl::Time> last_large_change_;
  int64_t changed_pixels_ = 0;
};

}  // namespace steadyhand::executor
