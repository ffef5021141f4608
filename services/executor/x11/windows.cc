#include "services/executor/x11/windows.h"

#include <algorithm>

#include <absl/cleanup/cleanup.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {

absl::StatusOr<Windows> Windows::Create(Connection& connection) {
  Windows windows(connection);
  ASSIGN_OR_RETURN(windows.client_list_, connection.Atom("_NET_CLIENT_LIST"));
  ASSIGN_OR_RETURN(windows.protocols_, connection.Atom("WM_PROTOCOLS"));
  ASSIGN_OR_RETURN(windows.ping_, connection.Atom("_NET_WM_PING"));
  ASSIGN_OR_RETURN(windows.type_, connection.Atom("_NET_WM_WINDOW_TYPE"));
  ASSIGN_OR_RETURN(windows.splash_, connection.Atom("_NET_WM_WINDOW_TYPE_SPLASH"));
  return windows;
}

absl::StatusOr<std::vector<xcb_window_t>> Windows::List() {
  ASSIGN_OR_RETURN(std::vector<xcb_window_t> windows, TopLevels());
  std::erase_if(windows, [&](xcb_window_t window) {
    const auto attributes = connection_.Await(xcb_get_window_attributes_reply,
                                              xcb_get_window_attributes(connection_.xcb(), window));
    return !attributes.ok() || (*attributes)->map_state != XCB_MAP_STATE_VIEWABLE ||
           (*attributes)->override_redirect != 0;
  });
  RETURN_IF_ERROR(connection_.status());
  return windows;
}

bool Windows::IsSplash(xcb_window_t window) { return connection_.Lists(window, type_, splash_); }

absl::StatusOr<std::vector<xcb_window_t>> Windows::TopLevels() {
  auto managed = connection_.Property(connection_.root(), client_list_);
  if (!absl::IsNotFound(managed.status())) return managed;
  ASSIGN_OR_RETURN(const auto tree,
                   connection_.Await(xcb_query_tree_reply,
                                     xcb_query_tree(connection_.xcb(), connection_.root())));
  const xcb_window_t* children = xcb_query_tree_children(tree.get());
  return std::vector<xcb_window_t>(children, children + tree->children_len);
}

absl::StatusOr<Windows::Focus> Windows::FindFocus() {
  xcb_connection_t* xcb = connection_.xcb();
  ASSIGN_OR_RETURN(const auto focus,
                   connection_.Await(xcb_get_input_focus_reply, xcb_get_input_focus(xcb)));
  xcb_window_t window = focus->focus;
  if (window == XCB_INPUT_FOCUS_POINTER_ROOT) {
    ASSIGN_OR_RETURN(const auto pointer, connection_.QueryPointer());
    window = pointer->child;
  }
  absl::StatusOr<Focus> found = TopLevelOf(window);
  if (absl::IsAborted(found.status())) return Focus{connection_.root(), false};
  return found;
}

absl::StatusOr<Windows::Focus> Windows::TopLevelOf(xcb_window_t window) {
  while (window != XCB_NONE && window != connection_.root()) {
    if (const auto protocols = connection_.Property(window, protocols_); protocols.ok()) {
      return Focus{window, std::ranges::count(*protocols, ping_) > 0};
    }
    ASSIGN_OR_RETURN(const auto tree, connection_.Await(xcb_query_tree_reply,
                                                        xcb_query_tree(connection_.xcb(), window)));
    window = tree->parent;
  }
  return Focus{connection_.root(), false};
}

absl::Status Windows::AnnounceKeymap() {
  ASSIGN_OR_RETURN(const Focus focus, FindFocus());
  const xcb_setup_t* setup = xcb_get_setup(connection_.xcb());
  const xcb_mapping_notify_event_t notice = {
      .response_type = XCB_MAPPING_NOTIFY,
      .request = XCB_MAPPING_KEYBOARD,
      .first_keycode = setup->min_keycode,
      .count = static_cast<uint8_t>(setup->max_keycode - setup->min_keycode + 1)};
  connection_.Send(focus.window, notice);
  return absl::OkStatus();
}

absl::StatusOr<PingResult> Windows::Ping(absl::Duration timeout, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const Focus focus, FindFocus());
  if (!focus.answers_pings) return PingResult::kUnsupported;
  ASSIGN_OR_RETURN(const bool answered, PingWindow(focus.window, timeout, stop));
  return answered ? PingResult::kAnswered : PingResult::kUnanswered;
}

// A window that closes counts as having answered.
absl::StatusOr<bool> Windows::PingWindow(xcb_window_t window, absl::Duration timeout,
                                         const std::stop_token& stop) {
  xcb_connection_t* xcb = connection_.xcb();
  const auto listen = [&](xcb_window_t to, uint32_t events) {
    xcb_change_window_attributes(xcb, to, XCB_CW_EVENT_MASK, &events);
  };
  // Answers go to the root: Qt's to those who follow its structure, others' to those who follow its
  // substructure. Listening only meanwhile keeps events from piling up.
  listen(connection_.root(), XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_STRUCTURE_NOTIFY);
  listen(window, XCB_EVENT_MASK_STRUCTURE_NOTIFY);
  const absl::Cleanup stop_listening = [&] {
    listen(connection_.root(), XCB_EVENT_MASK_NO_EVENT);
    listen(window, XCB_EVENT_MASK_NO_EVENT);
    connection_.Guard([&] { return xcb_flush(xcb); });
  };

  const uint32_t serial = ++pings_sent_;
  const xcb_client_message_event_t ping = {.response_type = XCB_CLIENT_MESSAGE,
                                           .format = 32,
                                           .window = window,
                                           .type = protocols_,
                                           .data = {.data32 = {ping_, serial, window}}};
  const absl::Status sent = connection_.Check(xcb_send_event_checked(
      xcb, 0, window, XCB_EVENT_MASK_NO_EVENT, reinterpret_cast<const char*>(&ping)));
  if (absl::IsAborted(sent)) return true;
  RETURN_IF_ERROR(sent);

  const auto is_answer = [&](const xcb_generic_event_t& event) {
    if (TypeOf(event) == XCB_DESTROY_NOTIFY) {
      return reinterpret_cast<const xcb_destroy_notify_event_t&>(event).window == window;
    }
    if (TypeOf(event) != XCB_CLIENT_MESSAGE) return false;
    const auto& words = reinterpret_cast<const xcb_client_message_event_t&>(event).data.data32;
    return words[0] == ping_ && words[1] == serial;
  };
  return connection_.AwaitEvent(is_answer, timeout, stop);
}

}  // namespace steadyhand::executor::x11
