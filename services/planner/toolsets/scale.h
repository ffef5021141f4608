#pragma once

#include <algorithm>
#include <cstdint>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// Converts along one axis between the picture that the model saw and the native screen.
struct Axis {
  int picture;
  int screen;

  // For a pixel, or for the edge just past the last one.
  int ToScreen(int position) const { return Scale(position, screen, picture); }
  int ToPicture(int position) const {
    return std::min(Scale(position, picture, screen), picture - 1);
  }

 private:
  static int Scale(int64_t position, int64_t to, int64_t from) {
    return static_cast<int>((2 * position * to + from) / (2 * from));
  }
};

// What the points that a model writes refer to.
struct Space {
  Axis x;
  Axis y;
  // Then `picture` is the grid's extent, whose far edge is a point too.
  bool is_grid = false;
};

// For a screen or a viewport of the size `native`, which the model sees at the size `picture`.
Space SpaceOf(const v1::ConversationStarted& start, const v1::Size& picture,
              const v1::Size& native);

}  // namespace steadyhand::planner
