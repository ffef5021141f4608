#pragma once

#include <stop_token>
#include <vector>

#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

enum class PingResult : uint8_t { kAnswered, kUnanswered, kUnsupported };

// The applications' windows. Any of them may vanish at any moment, which is never an error.
class Windows {
 public:
  static absl::StatusOr<Windows> Create(Connection& connection);

  // The visible top-level ones.
  absl::StatusOr<std::vector<xcb_window_t>> List();
  bool IsSplash(xcb_window_t window);

  struct Focus {
    // The top-level window that gets the keys, or the root.
    xcb_window_t window;
    bool answers_pings;
  };
  absl::StatusOr<Focus> FindFocus();

  // Tells the focused application that the keymap has changed. Chromium misses the server's own
  // notice, and would take a shortcut on a lent key for no key at all.
  absl::Status AnnounceKeymap();

  // Sends the focused window a message that queues behind its input, and waits for the answer.
  absl::StatusOr<PingResult> Ping(absl::Duration timeout, const std::stop_token& stop);

 private:
  explicit Windows(Connection& connection) : connection_(connection) {}

  absl::StatusOr<std::vector<xcb_window_t>> TopLevels();
  absl::StatusOr<Focus> TopLevelOf(xcb_window_t window);
  absl::StatusOr<bool> PingWindow(xcb_window_t window, absl::Duration timeout,
                                  const std::stop_token& stop);

  Connection& connection_;
  xcb_atom_t client_list_ = XCB_NONE;
  xcb_atom_t protocols_ = XCB_NONE;
  xcb_atom_t ping_ = XCB_NONE;
  xcb_atom_t type_ = XCB_NONE;
  xcb_atom_t splash_ = XCB_NONE;
  uint32_t pings_sent_ = 0;
};

}  // namespace steadyhand::executor::x11
