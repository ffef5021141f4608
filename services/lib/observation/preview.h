#pragma once

#include <vector>

#include <absl/status/status.h>

#include "services/lib/policy/policy.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::observation {

// INVALID_ARGUMENT, in words for a model, unless it has 1 to 64 actions of the desktop's pointer
// and keyboard.
absl::Status CheckPreview(const v1::Preview& preview);

// The result of a preview whose actions have been resolved: DONE with the approval that they would
// need, or REFUSED with their violation. Its `refusal` stays unset, since asking is no offence.
v1::ActionResult PreviewResult(std::vector<v1::Action> resolved,
                               const std::vector<v1::Policy>& policies, policy::Context context);

}  // namespace steadyhand::observation
