#pragma once

#include <vector>

#include "services/executor/desktop/desktop.h"
#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

// A window that has vanished has no names.
absl::StatusOr<WindowNames> NamesOf(Connection& connection, xcb_window_t window);

// Those of the applications' windows whose frames are in `stack`, in its order. Panels and the
// desktop's background are left out.
absl::StatusOr<std::vector<NamedWindow>> NameWindows(Connection& connection,
                                                     const std::vector<xcb_window_t>& clients,
                                                     const WindowStack& stack);

}  // namespace steadyhand::executor::x11
