#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "services/executor/x11/selection.h"

namespace steadyhand::executor::x11 {

// Keeps one text on the clipboard, until it is destroyed or an application copies something. X
// stores no clipboard: whoever pastes asks the owner, at any time. So this has a connection and a
// thread of its own.
class ClipboardOwner {
 public:
  static absl::StatusOr<std::unique_ptr<ClipboardOwner>> Offer(const X11Options& options,
                                                               std::string text);

 private:
  // Text that is too long for one message, on its way to an application.
  struct Transfer {
    xcb_window_t window;
    xcb_atom_t property;
    xcb_atom_t form;
    absl::string_view rest;
  };

  ClipboardOwner(std::unique_ptr<Connection> connection, const SelectionAtoms& atoms,
                 std::string text);

  absl::Status Claim();
  void Serve(const std::stop_token& stop);
  void Answer(const xcb_selection_request_event_t& request);
  // False if the text cannot be had in that form.
  bool Provide(xcb_window_t window, xcb_atom_t property, xcb_atom_t form);
  void SendNextPiece(const xcb_property_notify_event_t& change);
  void Put(xcb_window_t window, xcb_atom_t property, xcb_atom_t form, absl::string_view text);
  void Put(xcb_window_t window, xcb_atom_t property, xcb_atom_t type,
           const std::vector<uint32_t>& values);

  const std::unique_ptr<Connection> connection_;
  const SelectionAtoms atoms_;
  const std::string utf8_;
  // Absent if that would lose a character.
  const std::optional<std::string> latin1_;
  xcb_timestamp_t since_ = XCB_CURRENT_TIME;
  // Oldest first.
  std::vector<Transfer> transfers_;
  std::jthread thread_;
};

}  // namespace steadyhand::executor::x11
