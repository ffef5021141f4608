#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace steadyhand::planner {

// INVALID_ARGUMENT for a PNG whose data unpacks to more than its pixels can need. libpng would
// unpack all of it, which can take minutes. Any other fault is left for the decoder to find.
absl::Status CheckNoPngSurplus(absl::string_view file);

}  // namespace steadyhand::planner
