#pragma once

#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

// Lists the root's children, which under a window manager are frames and popups. One that vanishes
// meanwhile is left out.
class StackReader {
 public:
  explicit StackReader(Connection& connection);

  absl::StatusOr<WindowStack> Read();

 private:
  absl::StatusOr<WindowId> FocusedChild();
  bool IsTooltip(xcb_window_t window);

  Connection& connection_;
  const xcb_atom_t window_type_;
  const xcb_atom_t tooltip_;
};

}  // namespace steadyhand::executor::x11
