#include "services/executor/x11/names.h"

#include <map>

#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr uint32_t kMaxNameWords = 4096;

std::string TextProperty(Connection& connection, xcb_get_property_cookie_t question) {
  const auto reply = connection.Await(xcb_get_property_reply, question);
  if (!reply.ok() || (*reply)->format != 8) return "";
  const absl::string_view bytes(static_cast<const char*>(xcb_get_property_value(reply->get())),
                                (*reply)->value_len);
  std::string text = ToValidUtf8(bytes);
  // STRING means Latin-1, though many applications put UTF-8 there.
  if ((*reply)->type == XCB_ATOM_STRING && text != bytes) return Latin1ToUtf8(bytes);
  return text;
}

}  // namespace

absl::StatusOr<WindowNames> NamesOf(Connection& connection, xcb_window_t window) {
  ASSIGN_OR_RETURN(const xcb_atom_t utf8_title, connection.Atom("_NET_WM_NAME"));
  const auto ask = [&](xcb_atom_t name) {
    return xcb_get_property(connection.xcb(), 0, window, name, XCB_ATOM_ANY, 0, kMaxNameWords);
  };
  // All in one round trip, since every screenshot waits for them.
  const xcb_get_property_cookie_t title = ask(utf8_title);
  const xcb_get_property_cookie_t old_title = ask(XCB_ATOM_WM_NAME);
  const xcb_get_property_cookie_t window_class = ask(XCB_ATOM_WM_CLASS);
  WindowNames names{.title = TextProperty(connection, title)};
  const std::string fallback = TextProperty(connection, old_title);
  if (names.title.empty()) names.title = fallback;
  const std::pair<std::string, std::string> instance_and_class =
      absl::StrSplit(TextProperty(connection, window_class), '\0');
  names.window_class = instance_and_class.second;
  RETURN_IF_ERROR(connection.status());
  return names;
}

absl::StatusOr<std::vector<NamedWindow>> NameWindows(Connection& connection,
                                                     const std::vector<xcb_window_t>& clients,
                                                     const WindowStack& stack) {
  ASSIGN_OR_RETURN(const xcb_atom_t type, connection.Atom("_NET_WM_WINDOW_TYPE"));
  ASSIGN_OR_RETURN(const xcb_atom_t panel, connection.Atom("_NET_WM_WINDOW_TYPE_DOCK"));
  ASSIGN_OR_RETURN(const xcb_atom_t background, connection.Atom("_NET_WM_WINDOW_TYPE_DESKTOP"));

  std::map<xcb_window_t, xcb_window_t> client_by_frame;
  for (const xcb_window_t client : clients) {
    if (!connection.Lists(client, type, panel) && !connection.Lists(client, type, background))
      client_by_frame[connection.FrameOf(client)] = client;
  }
  RETURN_IF_ERROR(connection.status());
  std::vector<NamedWindow> named;
  for (const Window& frame : stack.windows) {
    const auto client = client_by_frame.find(frame.id);
    if (client == client_by_frame.end()) continue;
    ASSIGN_OR_RETURN(WindowNames names, NamesOf(connection, client->second));
    named.push_back({std::move(names), frame.bounds, frame.id == stack.focused});
  }
  return named;
}

}  // namespace steadyhand::executor::x11
