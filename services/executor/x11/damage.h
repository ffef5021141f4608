#pragma once

#include <optional>
#include <stop_token>

#include "services/executor/x11/connection.h"
#include "services/lib/image/bitmap.h"

namespace steadyhand::executor::x11 {

// Learns what is drawn in a window and its children from now on. The server keeps the sum and
// sends one event until we take it, so nothing piles up while nobody asks.
class Damage {
 public:
  Damage(Connection& connection, xcb_window_t window);
  Damage(const Damage&) = delete;
  Damage& operator=(const Damage&) = delete;
  ~Damage();

  // As `Desktop::AwaitDamage`. A window that is gone draws nothing.
  absl::StatusOr<std::optional<image::Rect>> Await(absl::Duration timeout,
                                                   const std::stop_token& stop);

 private:
  absl::StatusOr<std::optional<image::Rect>> Take();

  Connection& connection_;
  const uint32_t damage_;
  const uint32_t region_;
};

}  // namespace steadyhand::executor::x11
