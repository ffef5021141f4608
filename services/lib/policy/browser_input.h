#pragma once

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::policy {

// The desktop's action that presses the same keys and enters the same text. It is empty if the
// browser's has no input, and its places mean nothing on the screen.
v1::Action AsDesktopInput(const v1::BrowserAction& action);

}  // namespace steadyhand::policy
