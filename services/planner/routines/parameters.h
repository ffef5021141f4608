#pragma once

#include <absl/status/status.h>

#include "services/lib/templating/slots.h"
#include "steadyhand/v1/routine.pb.h"

namespace steadyhand::planner {

// Puts a slot in the place of each parameter's value, in the steps and the spec of a new routine.
// `edits` is what its saver has written anew, and `words` all that its session's caller said.
//
// INVALID_ARGUMENT where a run with other values would go wrong: a parameter is never typed, or
// stays behind in the spec, or a typed text has no known source (UNEXPLAINED_TEXT).
absl::Status Parameterize(v1::Routine& routine, const v1::SessionSpec& edits,
                          const std::string& words);

// INVALID_ARGUMENT if one of `values` would join its neighbours in a typed text to make a
// placeholder, and so have a secret typed.
absl::Status CheckTypedValuesStayText(const v1::Routine& routine, const templating::Values& values);

}  // namespace steadyhand::planner
