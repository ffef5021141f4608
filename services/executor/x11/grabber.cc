#include "services/executor/x11/grabber.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include <absl/strings/str_cat.h>
#include <xcb/shm.h>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr uint32_t kAllPlanes = ~uint32_t{0};

bool RootIsRgb(const xcb_screen_t& screen) {
  for (auto depths = xcb_screen_allowed_depths_iterator(&screen); depths.rem > 0;
       xcb_depth_next(&depths)) {
    for (const xcb_visualtype_t& visual :
         std::span(xcb_depth_visuals(depths.data), depths.data->visuals_len)) {
      if (visual.visual_id == screen.root_visual)
        return visual.red_mask == 0xFF0000 && visual.blue_mask == 0xFF;
    }
  }
  return false;
}

absl::Status CheckCanPassDescriptors(Connection& connection) {
  int domain = 0;
  socklen_t length = sizeof(domain);
  getsockopt(xcb_get_file_descriptor(connection.xcb()), SOL_SOCKET, SO_DOMAIN, &domain, &length);
  if (domain != AF_UNIX) return absl::FailedPreconditionError("the display is remote");
  if (!connection.Has(xcb_shm_id))
    return absl::FailedPreconditionError("the display lacks MIT-SHM");
  ASSIGN_OR_RETURN(const auto version, connection.Await(xcb_shm_query_version_reply,
                                                        xcb_shm_query_version(connection.xcb())));
  if (version->major_version == 1 && version->minor_version < 2) {
    return absl::FailedPreconditionError("the display's MIT-SHM is older than 1.2");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckPixelFormat(const Connection& connection) {
  const xcb_setup_t* setup = xcb_get_setup(connection.xcb());
  const uint8_t depth = connection.screen().root_depth;
  const bool four_bytes =
      std::ranges::any_of(std::span(xcb_setup_pixmap_formats(setup), setup->pixmap_formats_len),
                          [&](const xcb_format_t& format) {
                            return format.depth == depth && format.bits_per_pixel == 32;
                          });
  if (four_bytes && setup->image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST &&
      RootIsRgb(connection.screen())) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "the display's pixels (depth ", depth, ") are not 24-bit RGB. Start it with depth 24."));
}

absl::StatusOr<image::BitmapView> Grabber::Grab(image::Rect area) {
  const ptrdiff_t stride = ptrdiff_t{area.width} * image::BitmapView::kPixelBytes;
  const size_t bytes = stride * area.height;
  if (use_shared_memory_ && shared_.size() < bytes) {
    if (const absl::Status shared = Share(bytes); !shared.ok()) {
      RETURN_IF_ERROR(connection_.status());
      LogWarning("capturing without shared memory, which is slower", {{"error", shared.message()}});
      Unshare();
      use_shared_memory_ = false;
    }
  }
  const xcb_rectangle_t box = {static_cast<int16_t>(area.x), static_cast<int16_t>(area.y),
                               static_cast<uint16_t>(area.width),
                               static_cast<uint16_t>(area.height)};
  ASSIGN_OR_RETURN(const uint8_t* pixels,
                   use_shared_memory_ ? GrabShared(box) : GrabThroughSocket(box));
  return image::BitmapView{pixels, {area.width, area.height}, stride};
}

// A descriptor reaches a server that runs as another user or in another container, as a System V
// segment would not.
absl::Status Grabber::Share(size_t bytes) {
  Unshare();
  RETURN_IF_ERROR(CheckCanPassDescriptors(connection_));
  UniqueFd memory(memfd_create("screen", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Sealed, because a server that shrank it would crash us.
  if (!memory.valid() || ftruncate(memory.get(), static_cast<off_t>(bytes)) != 0 ||
      fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create shared memory");
  }
  void* address = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, memory.get(), 0);
  if (address == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map shared memory");
  shared_ = {static_cast<uint8_t*>(address), bytes};
  segment_ = xcb_generate_id(connection_.xcb());
  return connection_.Check(
      xcb_shm_attach_fd_checked(connection_.xcb(), segment_, memory.Release(), 0));
}

void Grabber::Unshare() {
  if (shared_.empty()) return;
  xcb_shm_detach(connection_.xcb(), segment_);
  munmap(shared_.data(), shared_.size());
  shared_ = {};
}

absl::StatusOr<const uint8_t*> Grabber::GrabShared(const xcb_rectangle_t& area) {
  const auto request =
      xcb_shm_get_image(connection_.xcb(), connection_.root(), area.x, area.y, area.width,
                        area.height, kAllPlanes, XCB_IMAGE_FORMAT_Z_PIXMAP, segment_, 0);
  RETURN_IF_ERROR(connection_.Await(xcb_shm_get_image_reply, request).status());
  return shared_.data();
}

absl::StatusOr<const uint8_t*> Grabber::GrabThroughSocket(const xcb_rectangle_t& area) {
  const auto request =
      xcb_get_image(connection_.xcb(), XCB_IMAGE_FORMAT_Z_PIXMAP, connection_.root(), area.x,
                    area.y, area.width, area.height, kAllPlanes);
  ASSIGN_OR_RETURN(last_reply_, connection_.Await(xcb_get_image_reply, request));
  if (xcb_get_image_data_length(last_reply_.get()) <
      int64_t{area.width} * area.height * image::BitmapView::kPixelBytes) {
    return absl::DataLossError("the display sent fewer pixels than were asked for");
  }
  return xcb_get_image_data(last_reply_.get());
}

}  // namespace steadyhand::executor::x11
