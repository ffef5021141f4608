#pragma once

#include "services/executor/x11/connection.h"

// What the clipboard's reader and its owner both need of the ICCCM's selections.
namespace steadyhand::executor::x11 {

struct SelectionAtoms {
  static absl::StatusOr<SelectionAtoms> Intern(Connection& connection);

  xcb_atom_t clipboard;
  xcb_atom_t targets;
  xcb_atom_t timestamp;
  xcb_atom_t utf8_string;
  xcb_atom_t utf8_media_type;
  // Announces a transfer in pieces.
  xcb_atom_t incr;
};

// An unseen window that reports changes of its properties.
xcb_window_t CreateSelectionWindow(Connection& connection);

}  // namespace steadyhand::executor::x11
