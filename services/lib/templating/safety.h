#pragma once

#include <absl/status/status.h>

#include "services/lib/templating/slots.h"

namespace steadyhand::templating {

// INVALID_ARGUMENT, naming the text and the slot, if one of the values would be more than text once
// it is filled in: because its slot stands where `Filled` cannot quote it, or because it joins its
// neighbours in a new slot or a secret's placeholder.
absl::Status CheckValuesStayText(v1::SessionSpec spec, const Values& values);

}  // namespace steadyhand::templating
