#include "services/executor/screen/live_screen.h"

#include <algorithm>

#include <absl/time/clock.h>

#include "services/executor/screen/screen.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kLeastFrameInterval = absl::Milliseconds(40);
// A moving pointer draws nothing.
constexpr absl::Duration kPointerInterval = absl::Milliseconds(50);
// Leaves room within the 4 MiB that gRPC's clients accept by default.
constexpr size_t kMostLiveFrameBytes = 3 << 20;

v1::LiveFrame LiveFrameOf(Screen& screen, Point pointer) {
  const image::Size native = screen.bitmap().size;
  v1::LiveFrame frame;
  *frame.mutable_time() = ToProto(absl::Now());
  *frame.mutable_native_size() = observation::ToSize(native);
  frame.mutable_pointer()->set_x(pointer.x);
  frame.mutable_pointer()->set_y(pointer.y);
  for (image::Size size = native;; size = {(size.width + 1) / 2, (size.height + 1) / 2}) {
    const wire::Blob& png = screen.Encode(Whole(native), size);
    if (png.data().size() > kMostLiveFrameBytes) continue;
    frame.set_image(png.data());
    frame.set_media_type(png.ref().media_type());
    return frame;
  }
}

}  // namespace

LiveScreen::LiveScreen(OpenView open)
    : camera_([this, open = std::move(open)](const std::stop_token& stop) {
        frames_.Close(absl::UnavailableError(Film(open, stop).message()));
      }) {}

absl::Status LiveScreen::Film(const OpenView& open, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::unique_ptr<DesktopView> desktop, open());
  Screen screen(*desktop);
  RETURN_IF_ERROR(screen.UpdatePixels());
  std::optional<Point> shown;
  bool changed = false;
  while (!stop.stop_requested()) {
    ASSIGN_OR_RETURN(const Point pointer, desktop->PointerPosition());
    const absl::Time start = SteadyNow();
    if (changed || shown != pointer) {
      frames_.Publish(LiveFrameOf(screen, pointer));
      shown = pointer;
    }
    // Encoding gets half of a core at most, and a redraw of the same pixels is not chased either.
    const absl::Duration took = SteadyNow() - start;
    Pause(changed ? std::max(took, kLeastFrameInterval - took) : kLeastFrameInterval / 4, stop);
    ASSIGN_OR_RETURN(const std::vector<Change> changes,
                     screen.AwaitDrawing(kPointerInterval, stop));
    changed = !changes.empty();
  }
  return absl::CancelledError("nobody watches");
}

}  // namespace steadyhand::executor
