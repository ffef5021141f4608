#pragma once

#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::planner {

// The four fields of a W3C Trace Context `traceparent` header, without what a later version adds.
// Empty if the header is not valid, which that standard says must not fail a call.
std::string ValidTraceparent(absl::string_view header);

}  // namespace steadyhand::planner
