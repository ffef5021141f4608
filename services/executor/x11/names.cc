#include "services/executor/x11/names.h"

#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr uint32_t kMaxNameWords = 4096;

std::string TextProperty(Connection& connection, xcb_window_t window, xcb_atom_t name) {
  const auto reply = connection.Await(
      xcb_get_property_reply,
      xcb_get_property(connection.xcb(), 0, window, name, XCB_ATOM_ANY, 0, kMaxNameWords));
  if (!reply.ok() || (*reply)->format != 8) return "";
  return ToValidUtf8(
      {static_cast<const char*>(xcb_get_property_value(reply->get())), (*reply)->value_len});
}

}  // namespace

absl::StatusOr<WindowNames> NamesOf(Connection& connection, xcb_window_t window) {
  ASSIGN_OR_RETURN(const xcb_atom_t utf8_title, connection.Atom("_NET_WM_NAME"));
  WindowNames names{.title = TextProperty(connection, window, utf8_title)};
  if (names.title.empty()) names.title = TextProperty(connection, window, XCB_ATOM_WM_NAME);
  const std::pair<std::string, std::string> instance_and_class =
      absl::StrSplit(TextProperty(connection, window, XCB_ATOM_WM_CLASS), '\0');
  names.window_class = instance_and_class.second;
  RETURN_IF_ERROR(connection.status());
  return names;
}

}  // namespace steadyhand::executor::x11
