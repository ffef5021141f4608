#pragma once

#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <xcb/xcb.h>

#include "services/executor/x11/watchdog.h"
#include "services/executor/x11/x11.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::executor::x11 {

// The deleter for something that a C library releases with `Release`.
template <auto Release>
struct ReleaseWith {
  template <typename T>
  void operator()(T* resource) const {
    Release(resource);
  }
};
template <typename T>
using Reply = std::unique_ptr<T, ReleaseWith<free>>;
using XcbConnection = std::unique_ptr<xcb_connection_t, ReleaseWith<xcb_disconnect>>;

// An event's type, whether the server or a client sent it.
inline int TypeOf(const xcb_generic_event_t& event) { return event.response_type & 0x7F; }

// A connection that has the extensions we need, and on which no call blocks for ever. A lost
// display is UNAVAILABLE; a request that the server rejects is ABORTED.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const X11Options& options);

  xcb_connection_t* xcb() const { return xcb_.get(); }
  const xcb_screen_t& screen() const { return *screen_; }
  xcb_window_t root() const { return screen_->root; }

  // Waits for a reply: `Await(xcb_get_geometry_reply, xcb_get_geometry(...))`.
  template <typename T, typename Cookie>
  absl::StatusOr<Reply<T>> Await(T* (*receive)(xcb_connection_t*, Cookie, xcb_generic_error_t**),
                                 Cookie cookie) {
    xcb_generic_error_t* error = nullptr;
    Reply<T> reply(Guard([&] { return receive(xcb(), cookie, &error); }));
    if (reply == nullptr) return Failure(Reply<xcb_generic_error_t>(error));
    return reply;
  }
  // Waits for the outcome of a `_checked` request.
  absl::Status Check(xcb_void_cookie_t cookie);
  // Waits until the server has carried out every request so far.
  absl::Status Sync();
  // For other calls that block on the server.
  template <typename Call>
  auto Guard(Call call) {
    return watchdog_.Guard(call);
  }
  absl::Status status() const;

  // Discards events until one matches. False if `timeout` passes or a stop is requested first.
  absl::StatusOr<bool> AwaitEvent(absl::FunctionRef<bool(const xcb_generic_event_t&)> matches,
                                  absl::Duration timeout, const std::stop_token& stop);
  void DiscardEvents() const;

  bool Has(xcb_extension_t& extension);
  absl::StatusOr<xcb_atom_t> Atom(absl::string_view name);
  // A property's 32-bit values. NOT_FOUND if the window lacks it.
  absl::StatusOr<std::vector<uint32_t>> Property(xcb_window_t window, xcb_atom_t name);
  // Whether the window has the property, and `value` is among its values.
  bool Lists(xcb_window_t window, xcb_atom_t name, uint32_t value);
  // The child of the root that holds the window. None if it has vanished.
  xcb_window_t FrameOf(xcb_window_t window);
  absl::StatusOr<Reply<xcb_query_pointer_reply_t>> QueryPointer();

  // Queues an event for the window's application.
  template <typename Event>
  void Send(xcb_window_t window, const Event& event) {
    // XCB reads this many bytes, and some events have fewer.
    std::array<char, 32> padded = {};
    std::memcpy(padded.data(), &event, sizeof event);
    xcb_send_event(xcb(), 0, window, XCB_EVENT_MASK_NO_EVENT, padded.data());
  }

  // Queues a key or button event, such as XCB_KEY_PRESS, for the next `Sync`.
  void FakeInput(uint8_t type, uint8_t code);

 private:
  Connection(XcbConnection xcb, const xcb_screen_t* screen, const X11Options& options);

  absl::Status EnableExtensions();
  absl::Status Failure(const Reply<xcb_generic_error_t>& error) const;

  XcbConnection xcb_;
  const xcb_screen_t* screen_;
  std::string display_;
  UniqueFd stop_signal_;
  Watchdog watchdog_;
  std::map<std::string, xcb_atom_t, std::less<>> atoms_;
  // The key whose release was the last input, or 0.
  uint8_t just_released_ = 0;
};

}  // namespace steadyhand::executor::x11
