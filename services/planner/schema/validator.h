#pragma once

#include <absl/status/status.h>

#include "services/planner/schema/compiled_schema.h"

namespace steadyhand::planner {

// INVALID_ARGUMENT for the first place where `value` departs from `schema`, or if finding out
// takes too much work.
absl::Status Validate(const Json& value, const CompiledSchema& schema);

}  // namespace steadyhand::planner
