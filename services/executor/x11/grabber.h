#pragma once

#include <cstdint>
#include <span>

#include "services/executor/x11/connection.h"
#include "services/lib/image/bitmap.h"

namespace steadyhand::executor::x11 {

// FAILED_PRECONDITION unless the screen's pixels are laid out as in `image::BitmapView`.
absl::Status CheckPixelFormat(const Connection& connection);

// Fetches the screen's pixels: through shared memory, or else through the socket.
class Grabber {
 public:
  Grabber(Connection& connection, bool use_shared_memory)
      : connection_(connection), use_shared_memory_(use_shared_memory) {}
  Grabber(const Grabber&) = delete;
  Grabber& operator=(const Grabber&) = delete;
  ~Grabber() { Unshare(); }

  // As `Desktop::Capture`.
  absl::StatusOr<image::BitmapView> Grab(image::Rect area);

 private:
  absl::Status Share(size_t bytes);
  void Unshare();
  absl::StatusOr<const uint8_t*> GrabShared(const xcb_rectangle_t& area);
  absl::StatusOr<const uint8_t*> GrabThroughSocket(const xcb_rectangle_t& area);

  Connection& connection_;
  bool use_shared_memory_;
  std::span<uint8_t> shared_;
  uint32_t segment_ = XCB_NONE;
  Reply<xcb_get_image_reply_t> last_reply_;
};

}  // namespace steadyhand::executor::x11
