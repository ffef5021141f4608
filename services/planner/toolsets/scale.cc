#include "services/planner/toolsets/scale.h"

#include <cmath>

#include "services/planner/models/dialect_traits.h"

namespace steadyhand::planner {

Space SpaceOf(const v1::ConversationStarted& start, const v1::Size& picture,
              const v1::Size& native) {
  const bool is_grid =
      start.coordinates() == v1::COORDINATES_GRID || TraitsOf(start.dialect()).points_on_a_grid;
  const auto extent = [&](int pixels) {
    constexpr int kGrid = 1000;
    constexpr int kPatch = 28;
    if (is_grid) return kGrid;
    if (start.coordinates() != v1::COORDINATES_RESIZED) return pixels;
    // Ties go to the even number, as in the models' own code.
    return kPatch * std::max(static_cast<int>(std::nearbyint(pixels / double{kPatch})), 1);
  };
  return {{extent(picture.width()), native.width()},
          {extent(picture.height()), native.height()},
          is_grid};
}

}  // namespace steadyhand::planner
