#include "services/executor/x11/damage.h"

#include <xcb/damage.h>
#include <xcb/xfixes.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {

Damage::Damage(Connection& connection, xcb_window_t window)
    : connection_(connection),
      damage_(xcb_generate_id(connection.xcb())),
      region_(xcb_generate_id(connection.xcb())) {
  xcb_xfixes_create_region(connection_.xcb(), region_, 0, nullptr);
  xcb_damage_create(connection_.xcb(), damage_, window, XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
  // It begins as the whole window.
  xcb_damage_subtract(connection_.xcb(), damage_, XCB_NONE, XCB_NONE);
}

Damage::~Damage() {
  xcb_damage_destroy(connection_.xcb(), damage_);
  xcb_xfixes_destroy_region(connection_.xcb(), region_);
}

absl::StatusOr<std::optional<image::Rect>> Damage::Await(absl::Duration timeout,
                                                         const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + timeout;
  const auto is_damage = [&](const xcb_generic_event_t& event) {
    const auto* extension = xcb_get_extension_data(connection_.xcb(), &xcb_damage_id);
    return extension != nullptr && TypeOf(event) == extension->first_event + XCB_DAMAGE_NOTIFY &&
           reinterpret_cast<const xcb_damage_notify_event_t&>(event).damage == damage_;
  };
  while (true) {
    ASSIGN_OR_RETURN(std::optional<image::Rect> area, Take());
    if (area) return area;
    ASSIGN_OR_RETURN(const bool drawn,
                     connection_.AwaitEvent(is_damage, deadline - SteadyNow(), stop));
    if (!drawn) return std::nullopt;
  }
}

// Events only wake us, so it does no harm that other waits discard them.
absl::StatusOr<std::optional<image::Rect>> Damage::Take() {
  xcb_connection_t* xcb = connection_.xcb();
  connection_.DiscardEvents();
  xcb_xfixes_set_region(xcb, region_, 0, nullptr);
  xcb_damage_subtract(xcb, damage_, XCB_NONE, region_);
  ASSIGN_OR_RETURN(const auto region, connection_.Await(xcb_xfixes_fetch_region_reply,
                                                        xcb_xfixes_fetch_region(xcb, region_)));
  const xcb_rectangle_t& box = region->extents;
  if (box.width == 0 || box.height == 0) return std::nullopt;
  return image::Rect{box.x, box.y, box.width, box.height};
}

}  // namespace steadyhand::executor::x11
