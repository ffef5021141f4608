#include "services/executor/x11/selection.h"

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {

absl::StatusOr<SelectionAtoms> SelectionAtoms::Intern(Connection& connection) {
  SelectionAtoms atoms = {};
  ASSIGN_OR_RETURN(atoms.clipboard, connection.Atom("CLIPBOARD"));
  ASSIGN_OR_RETURN(atoms.targets, connection.Atom("TARGETS"));
  ASSIGN_OR_RETURN(atoms.timestamp, connection.Atom("TIMESTAMP"));
  ASSIGN_OR_RETURN(atoms.utf8_string, connection.Atom("UTF8_STRING"));
  ASSIGN_OR_RETURN(atoms.utf8_media_type, connection.Atom("text/plain;charset=utf-8"));
  ASSIGN_OR_RETURN(atoms.incr, connection.Atom("INCR"));
  return atoms;
}

xcb_window_t CreateSelectionWindow(Connection& connection) {
  const xcb_window_t window = xcb_generate_id(connection.xcb());
  const uint32_t events = XCB_EVENT_MASK_PROPERTY_CHANGE;
  xcb_create_window(connection.xcb(), 0, window, connection.root(), 0, 0, 1, 1, 0,
                    XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK, &events);
  return window;
}

}  // namespace steadyhand::executor::x11
