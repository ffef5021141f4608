#pragma once

#include <string>
#include <vector>

#include "services/lib/likeness/pixels.h"
#include "services/planner/routines/precedent.h"

namespace steadyhand::planner {

// A `Sight` with its pixels.
struct Picture {
  Sight sight;
  image::Bitmap pixels;
};

// What has changed in front from one to the other, in the pixels of the frames.
std::vector<likeness::Patch> ChangesBetween(const Picture& before, const Picture& after);

// Follows the fields into which a session typed values, since those will look different in a run.
class Fields {
 public:
  // For typing that changed the screen so. It went into `count` fields, the first of which is near
  // one of `attention`. Where that leaves it unclear which changes are the fields, there are none.
  void Add(const Picture& before, const Picture& after, int count,
           const std::vector<image::Rect>& attention);

  // Those that are in view and filled, in native pixels.
  std::vector<image::Rect> In(const Picture& picture) const;

 private:
  // In the pixels of the frame after the typing.
  struct Field {
    v1::Window window;
    image::Rect text;
    // All the room that a text has.
    image::Rect box;
    // That with its label and its neighbours.
    image::Rect area;
    image::Bitmap pixels;
  };

  static bool IsStillAt(const Field& field, image::BitmapView screen, likeness::Offset by);

  std::vector<Field> fields_;
};

}  // namespace steadyhand::planner
