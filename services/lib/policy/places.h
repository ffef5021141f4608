#pragma once

#include <optional>
#include <vector>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::policy {

using Regions = google::protobuf::RepeatedPtrField<v1::Region>;
// Absent: nobody knows where.
using Place = std::optional<v1::Point>;

// Where the pointer goes during the action, in straight lines. Empty if it has no part in it.
std::vector<Place> PathOf(const v1::Action& action, const Place& pointer);

// Whether the whole path is known to lie in the regions.
bool StaysInside(const std::vector<Place>& path, const Regions& regions);

// Whether the action may press or release a button in one of the regions.
bool MayPressInside(const v1::Action& action, const Place& pointer, const Regions& regions);

}  // namespace steadyhand::policy
