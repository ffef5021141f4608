#include "services/desktop_host/display/readiness.h"

#include <cstdlib>
#include <cstring>
#include <vector>

#include <xcb/xcb.h>

#include "services/lib/base/status.h"

namespace steadyhand::desktop_host {
namespace {

constexpr uint32_t kBackgroundColour = 0x4a6278;
constexpr uint32_t kPanelColour = 0x20262e;

struct Free {
  void operator()(void* reply) const { std::free(reply); }
};
template <typename T>
std::unique_ptr<T, Free> Own(T* reply) {
  return std::unique_ptr<T, Free>(reply);
}

xcb_atom_t Atom(xcb_connection_t* x, absl::string_view name) {
  const auto reply =
      Own(xcb_intern_atom_reply(x, xcb_intern_atom(x, 0, name.size(), name.data()), nullptr));
  return reply ? reply->atom : xcb_atom_t{XCB_ATOM_NONE};
}

// Up to four numbers.
std::vector<uint32_t> Property(xcb_connection_t* x, xcb_window_t window, absl::string_view name) {
  const auto reply = Own(xcb_get_property_reply(
      x, xcb_get_property(x, 0, window, Atom(x, name), XCB_ATOM_ANY, 0, 4), nullptr));
  if (!reply || reply->format != 32) return {};
  const auto* values = static_cast<const uint32_t*>(xcb_get_property_value(reply.get()));
  return {values, values + reply->value_len};
}

// XCB_NONE if the window is gone.
xcb_window_t ParentOf(xcb_connection_t* x, xcb_window_t window) {
  const auto reply = Own(xcb_query_tree_reply(x, xcb_query_tree(x, window), nullptr));
  return reply ? reply->parent : xcb_window_t{XCB_NONE};
}

bool IsShown(xcb_connection_t* x, xcb_window_t window) {
  const auto reply =
      Own(xcb_get_window_attributes_reply(x, xcb_get_window_attributes(x, window), nullptr));
  return reply && reply->map_state == XCB_MAP_STATE_VIEWABLE;
}

uint32_t ColourAt(xcb_connection_t* x, xcb_window_t window, int16_t left, int16_t top) {
  const auto reply = Own(xcb_get_image_reply(
      x, xcb_get_image(x, XCB_IMAGE_FORMAT_Z_PIXMAP, window, left, top, 1, 1, 0xffffff), nullptr));
  uint32_t colour = 0;
  if (reply) std::memcpy(&colour, xcb_get_image_data(reply.get()), sizeof colour);
  return colour;
}

}  // namespace

void Readiness::Disconnect::operator()(xcb_connection_t* connection) const {
  xcb_disconnect(connection);
}

absl::StatusOr<Readiness> Readiness::Connect(const std::string& display, std::string cookie) {
  std::string scheme = "MIT-MAGIC-COOKIE-1";
  xcb_auth_info_t auth = {static_cast<int>(scheme.size()), scheme.data(),
                          static_cast<int>(cookie.size()), cookie.data()};
  xcb_connection_t* x = xcb_connect_to_display_with_auth_info(display.c_str(), &auth, nullptr);
  Readiness readiness(x);
  if (xcb_connection_has_error(x) != 0) {
    return absl::UnavailableError("cannot connect to the new display " + display);
  }
  readiness.screen_ = xcb_setup_roots_iterator(xcb_get_setup(x)).data;
  const xcb_window_t root = readiness.screen_->root;
  xcb_change_window_attributes(x, root, XCB_CW_BACK_PIXEL, &kBackgroundColour);
  xcb_clear_area(x, 0, root, 0, 0, 0, 0);
  // The panel starts beside the window manager, and sleeps for a second if this is not there yet.
  const uint32_t workspaces = 1;
  xcb_change_property(x, XCB_PROP_MODE_REPLACE, root, Atom(x, "_NET_NUMBER_OF_DESKTOPS"),
                      XCB_ATOM_CARDINAL, 32, 1, &workspaces);
  xcb_flush(x);
  return readiness;
}

absl::Status Readiness::AwaitWindowManager(Pause pause) {
  xcb_connection_t* x = connection_.get();
  const xcb_window_t root = screen_->root;
  while (Property(x, root, "_NET_SUPPORTING_WM_CHECK").empty()) RETURN_IF_ERROR(pause());

  const xcb_window_t probe = xcb_generate_id(x);
  xcb_create_window(x, XCB_COPY_FROM_PARENT, probe, root, 0, 0, 1, 1, 0,
                    XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0, nullptr);
  const xcb_atom_t unlisted = Atom(x, "_NET_WM_STATE_SKIP_TASKBAR");
  xcb_change_property(x, XCB_PROP_MODE_REPLACE, probe, Atom(x, "_NET_WM_STATE"), XCB_ATOM_ATOM, 32,
                      1, &unlisted);
  while (!IsShown(x, probe)) {
    // Again each time: a request that comes while openbox starts can lie unread until the next.
    xcb_map_window(x, probe);
    xcb_flush(x);
    RETURN_IF_ERROR(pause());
  }
  const xcb_window_t frame = ParentOf(x, probe);
  xcb_destroy_window(x, probe);
  while (ParentOf(x, frame) != XCB_NONE) RETURN_IF_ERROR(pause());
  return absl::OkStatus();
}

absl::Status Readiness::AwaitPanel(Pause pause) {
  xcb_connection_t* x = connection_.get();
  const uint16_t height = screen_->height_in_pixels;
  while (true) {
    const std::vector<uint32_t> area = Property(x, screen_->root, "_NET_WORKAREA");
    if (area.size() == 4 && area[3] < height &&
        ColourAt(x, screen_->root, 1, static_cast<int16_t>(height - 1)) == kPanelColour) {
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(pause());
  }
}

}  // namespace steadyhand::desktop_host
