#pragma once

#include <vector>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "services/executor/staleness/timeline.h"

// Decides whether a screen has really changed since a frame. Pure.
namespace steadyhand::executor {

// Where an input is to go.
struct Aim {
  // Empty: to the focused window.
  std::vector<Point> points;
  // Looks at all of the window that it goes to, and more closely.
  bool approved = false;
  // Where the pointer is before it.
  Point pointer;
  // The points are cells or texts of the frame. Then all of the screen and all windows matter, and
  // the effects of the session's own actions count too.
  bool named_in_scene = false;
  // How far a point's surroundings reach, to each side.
  image::Size surroundings = {96, 48};
};

// How the windows that matter differ between `frame` and the last look. Empty if they do not.
absl::string_view WindowDifference(const Timeline& timeline, const Timeline::Frame& frame,
                                   const Aim& aim);

// Whether the pixels that matter differ between `frame` and `screen`, which is the last look and
// has the same size. What has changed after `watched_since` counts as still moving.
bool PixelsDiffer(const Timeline& timeline, const Timeline::Frame& frame, image::BitmapView screen,
                  const Aim& aim, absl::Time watched_since);

}  // namespace steadyhand::executor
