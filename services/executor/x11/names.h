#pragma once

#include "services/executor/desktop/window_names.h"
#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

// A window that has vanished has no names.
absl::StatusOr<WindowNames> NamesOf(Connection& connection, xcb_window_t window);

}  // namespace steadyhand::executor::x11
