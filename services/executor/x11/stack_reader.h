#pragma once

#include <vector>

#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

// Lists the root's children, which under a window manager are frames and popups. One that vanishes
// meanwhile is left out.
class StackReader {
 public:
  explicit StackReader(Connection& connection);

  absl::StatusOr<WindowStack> Read();

 private:
  absl::StatusOr<WindowId> FocusedChild(xcb_window_t focus, const std::vector<Window>& visible);

  Connection& connection_;
  const xcb_atom_t window_type_;
  const xcb_atom_t tooltip_;
  // The last focus that was traced to a child of the root, which takes several round trips.
  xcb_window_t known_focus_ = XCB_NONE;
  WindowId known_child_ = 0;
};

}  // namespace steadyhand::executor::x11
