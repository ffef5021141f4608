#pragma once

#include <absl/strings/string_view.h>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand {

// Whether the action can change anything on the desktop. Only looking and waiting cannot.
bool SendsInput(const v1::Action& action);

// A result with nothing but an outcome and a message, which is made valid text.
v1::ActionResult MakeResult(v1::Outcome outcome, absl::string_view message = "");

}  // namespace steadyhand
