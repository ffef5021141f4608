#pragma once

#include <optional>
#include <vector>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::policy {

using Regions = google::protobuf::RepeatedPtrField<v1::Region>;

struct Place {
  // Absent: nobody knows where.
  std::optional<v1::Point> point;
  // It is a cell or a text, whose point will be judged once it is known.
  bool named = false;
};

// Where the desktop's pointer goes during the action, in straight lines. Empty if it has no part in
// it.
std::vector<Place> PathOf(const v1::Action& action, const Place& pointer);

// Whether the whole path, its named places apart, is known to lie in the regions.
bool StaysInside(const std::vector<Place>& path, const Regions& regions);

// Whether it may point somewhere in a page, whose place on the screen is not known.
bool UsesPagePointer(const v1::BrowserAction& action);

// Whether the action may press or release a button in one of the regions.
bool MayPressInside(const v1::Action& action, const Place& pointer, const Regions& regions);

}  // namespace steadyhand::policy
