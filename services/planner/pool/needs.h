#pragma once

#include <string>

#include <absl/status/status.h>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

using Capabilities = google::protobuf::RepeatedField<int>;

// FAILED_PRECONDITION, naming the part of the spec, if an executor with `capabilities` cannot serve
// it. Where none are given, nothing is known, and it is OK.
absl::Status CheckNeeds(const v1::SessionSpec& spec, const Capabilities& capabilities);

}  // namespace steadyhand::planner
