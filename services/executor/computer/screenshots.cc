// The part of `Computer` that adds the screen, and what is in front on it, to a result.

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/lib/base/status.h"
#include "services/lib/observation/geometry.h"

namespace steadyhand::executor {
namespace {

constexpr int kLongestImageSide = 8192;
constexpr int kMostOverlays = 32;
// A longer one is left out, since a secret's value is only scrubbed while it is whole.
constexpr size_t kLongestTitle = 1024;

}  // namespace

absl::Status CheckImageSize(const v1::Size& size) {
  const auto [least, most] = std::minmax({size.width(), size.height()});
  if (least > 0 ? most <= kLongestImageSide : least == 0 && most == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("cannot make %dx%d screenshots. Choose sides of 1 to %d pixels.",
                      size.width(), size.height(), kLongestImageSide));
}

void Computer::Parts::Finish(Performed& performed, Settler& settler, const ViewSettings& view,
                             const std::stop_token& stop) {
  const absl::StatusOr<Settled> settled = settler.Settle(stop);
  if (settled.ok()) {
    performed.result.set_settling(settled->settling);
    Remark(performed, settled->remark);
  }
  if (const absl::Status captured = screen.Update().status(); captured.ok()) {
    AttachScreenshot(performed, view);
  } else if (performed.result.outcome() == v1::OUTCOME_DONE) {
    performed.result.set_outcome(v1::OUTCOME_FAILED);
    Remark(performed,
           absl::StrCat(
               "The action was carried out, so do not repeat it, but there is no screenshot: ",
               captured.message()));
  }
}

void Computer::Parts::AttachScreenshot(Performed& performed, const ViewSettings& view) {
  const image::Size size = screen.bitmap().size;
  absl::StatusOr<v1::Front> front;
  guard.Remember(
      [&] {
        Attach(performed, Whole(size), ImageSize(view));
        return performed.result.frame().image().sha256();
      },
      [&](const WindowStack& stack) { front = ReadFront(stack); });
  if (front.ok()) *performed.result.mutable_front() = *std::move(front);
  if (size == shown_size) return;
  Remark(performed,
         absl::StrFormat("The screen has changed from %dx%d to %dx%d; go by the new screenshot.",
                         shown_size.width, shown_size.height, size.width, size.height));
  shown_size = size;
}

void Computer::Parts::Attach(Performed& performed, image::Rect area, image::Size size) {
  const wire::Blob& picture = performed.picture.emplace(screen.Encode(area, size));
  v1::Frame& frame = *performed.result.mutable_frame();
  *frame.mutable_image() = picture.ref();
  *frame.mutable_size() = observation::ToSize(size);
  *frame.mutable_native_size() = observation::ToSize({area.width, area.height});
}

image::Size Computer::Parts::ImageSize(const ViewSettings& view) const {
  if (view.image_size.width() == 0) return screen.bitmap().size;
  return {view.image_size.width(), view.image_size.height()};
}

absl::StatusOr<v1::Front> Computer::Parts::ReadFront(const WindowStack& stack) const {
  v1::Front front;
  ASSIGN_OR_RETURN(const Point pointer, desktop->PointerPosition());
  front.mutable_pointer()->set_x(pointer.x);
  front.mutable_pointer()->set_y(pointer.y);
  const auto focused = std::ranges::find(stack.windows, stack.focused, &Window::id);
  if (focused == stack.windows.end()) return front;
  ASSIGN_OR_RETURN(const WindowNames names, desktop->FocusedWindowNames());
  v1::Window& window = *front.mutable_window();
  if (names.title.size() <= kLongestTitle) window.set_title(names.title);
  if (names.window_class.size() <= kLongestTitle) window.set_window_class(names.window_class);
  *window.mutable_bounds() = observation::ToRegion(focused->bounds);
  window.set_focused(true);
  for (auto above = stack.windows.begin(); above != focused; ++above) {
    const bool covers = Meet(above->bounds, focused->bounds);
    if (covers && !above->is_tooltip && front.overlays_size() < kMostOverlays) {
      *front.add_overlays() = observation::ToRegion(above->bounds);
    }
  }
  return front;
}

}  // namespace steadyhand::executor
