#pragma once

#include <vector>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand {

// Whether the action can change anything on the desktop. Only looking and waiting cannot.
bool SendsInput(const v1::Action& action);

// Whether it is pointer or keyboard input, of the desktop or of the browser, that goes where the
// screen says. Letting go is not: refusing that would leave a key or a button down.
bool IsAimed(const v1::Action& action);

// Where the action points or what it reads, in order.
std::vector<const v1::Target*> TargetsOf(const v1::Action& action);
// Whether a target of a desktop's action is a cell or a text.
bool HasNamedTarget(const v1::Action& action);

// A result with nothing but an outcome and a message, which is made valid text.
v1::ActionResult MakeResult(v1::Outcome outcome, absl::string_view message = "");

}  // namespace steadyhand
