#include "services/executor/x11/x11.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include <xcb/xtest.h>

#include "services/executor/x11/clipboard_owner.h"
#include "services/executor/x11/clipboard_reader.h"
#include "services/executor/x11/connection.h"
#include "services/executor/x11/damage.h"
#include "services/executor/x11/grabber.h"
#include "services/executor/x11/keyboard.h"
#include "services/executor/x11/names.h"
#include "services/executor/x11/stack_reader.h"
#include "services/executor/x11/windows.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor {
namespace {

// Whether a program can draw through the graphics card, where the server may not see it.
bool AllowsDirectRendering(x11::Connection& connection) {
  constexpr std::array<std::string_view, 4> kExtensions = {"DRI2", "DRI3", "NV-GLX", "XWAYLAND"};
  return std::ranges::any_of(kExtensions, [&](std::string_view name) {
    const auto extension = connection.Await(
        xcb_query_extension_reply,
        xcb_query_extension(connection.xcb(), static_cast<uint16_t>(name.size()), name.data()));
    return !extension.ok() || (*extension)->present != 0;
  });
}

class X11Desktop final : public Desktop {
 public:
  X11Desktop(std::unique_ptr<x11::Connection> connection, const x11::Windows& windows,
             x11::SpareKeys spares, const X11Options& options)
      : options_(options),
        connection_(std::move(connection)),
        draws_directly_(AllowsDirectRendering(*connection_)),
        windows_(windows),
        stack_reader_(*connection_),
        grabber_(*connection_, options.use_shared_memory),
        damage_(*connection_, connection_->root()),
        keyboard_(*connection_, windows_, std::move(spares)) {}

  // XTest's devices outlive a client, and stay as it left them.
  absl::Status Recover() {
    // The server ignores the release of a button that is up.
    for (auto button = static_cast<uint8_t>(Button::kLeft);
         button <= static_cast<uint8_t>(Button::kForward); ++button) {
      connection_->FakeInput(XCB_BUTTON_RELEASE, button);
    }
    return keyboard_.Recover();
  }

  image::Size size() const override { return size_; }

  absl::Status Refresh() override {
    connection_->DiscardEvents();
    ASSIGN_OR_RETURN(const auto root,
                     connection_->Await(xcb_get_geometry_reply,
                                        xcb_get_geometry(connection_->xcb(), connection_->root())));
    size_ = {root->width, root->height};
    return absl::OkStatus();
  }

  absl::StatusOr<image::BitmapView> Capture(image::Rect area) override {
    return grabber_.Grab(area);
  }

  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(absl::Duration timeout,
                                                         const std::stop_token& stop) override {
    return damage_.Await(timeout, stop);
  }

  bool reports_all_damage() const override { return !draws_directly_; }

  absl::StatusOr<bool> AwaitApplication(absl::Duration timeout,
                                        const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const x11::PingResult ping, windows_.Ping(timeout, stop));
    return ping != x11::PingResult::kUnanswered;
  }

  bool knows_windows() const override { return true; }
  absl::StatusOr<std::vector<WindowId>> Windows() override {
    ASSIGN_OR_RETURN(std::vector<WindowId> windows, windows_.List());
    std::erase_if(windows, [&](WindowId window) { return windows_.IsSplash(window); });
    return windows;
  }

  absl::StatusOr<WindowStack> Stack() override { return stack_reader_.Read(); }

  absl::StatusOr<WindowNames> FocusedWindowNames() override {
    ASSIGN_OR_RETURN(const x11::Windows::Focus focus, windows_.FindFocus());
    return x11::NamesOf(*connection_, focus.window);
  }

  absl::StatusOr<std::vector<NamedWindow>> NamedWindows() override {
    ASSIGN_OR_RETURN(const std::vector<xcb_window_t> clients, windows_.List());
    ASSIGN_OR_RETURN(const WindowStack stack, stack_reader_.Read());
    return x11::NameWindows(*connection_, clients, stack);
  }

  absl::StatusOr<std::string> ReadClipboard() override { return x11::ReadClipboard(*connection_); }

  absl::Status WriteClipboard(std::string_view text) override {
    RETURN_IF_ERROR(connection_->status());
    ASSIGN_OR_RETURN(clipboard_owner_, x11::ClipboardOwner::Offer(options_, std::string(text)));
    return absl::OkStatus();
  }

  absl::StatusOr<Point> PointerPosition() override {
    ASSIGN_OR_RETURN(const auto pointer, connection_->QueryPointer());
    return Point{pointer->root_x, pointer->root_y};
  }

  absl::Status Move(Point point) override {
    xcb_test_fake_input(connection_->xcb(), XCB_MOTION_NOTIFY, 0, XCB_CURRENT_TIME,
                        connection_->root(), static_cast<int16_t>(point.x),
                        static_cast<int16_t>(point.y), 0);
    return connection_->Sync();
  }

  absl::Status SetButton(Button button, Stroke stroke) override {
    connection_->FakeInput(stroke == Stroke::kDown ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE,
                           static_cast<uint8_t>(button));
    return stroke == Stroke::kDown ? connection_->Sync() : AwaitReleased(button);
  }

  absl::Status SetKey(keys::Keysym key, Stroke stroke) override {
    return stroke == Stroke::kDown ? keyboard_.Press(key) : keyboard_.Release(key);
  }

  absl::Status TapKey(keys::Keysym key) override { return keyboard_.PressAndRelease(key); }

  Typed Type(std::u32string_view text, const std::stop_token& stop) override {
    return keyboard_.Type(text, stop);
  }

  absl::Status RestoreKeyboard() override { return keyboard_.Restore(); }

 private:
  // A window manager freezes the pointer at a press until it has passed that on, and keys would
  // overtake the click meanwhile. Until then the button counts as down. X shows only the first
  // five.
  absl::Status AwaitReleased(Button button) {
    if (button > Button::kWheelDown) return connection_->Sync();
    const int down = XCB_BUTTON_MASK_1 << (static_cast<int>(button) - 1);
    const absl::Time deadline = SteadyNow() + options_.reply_timeout;
    for (bool late = false; !late; Pause(absl::Milliseconds(1), {})) {
      late = SteadyNow() >= deadline;
      ASSIGN_OR_RETURN(const auto pointer, connection_->QueryPointer());
      if ((pointer->mask & down) == 0) return absl::OkStatus();
    }
    return absl::AbortedError(
        "the button was let go, but the window manager has held it back for " +
        absl::FormatDuration(options_.reply_timeout) + ". It may still arrive");
  }

  const X11Options options_;
  std::unique_ptr<x11::Connection> connection_;
  const bool draws_directly_;
  x11::Windows windows_;
  x11::StackReader stack_reader_;
  x11::Grabber grabber_;
  x11::Damage damage_;
  x11::Keyboard keyboard_;
  std::unique_ptr<x11::ClipboardOwner> clipboard_owner_;
  image::Size size_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Desktop>> ConnectToX11(const X11Options& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<x11::Connection> connection, x11::Connection::Open(options));
  RETURN_IF_ERROR(x11::CheckPixelFormat(*connection));
  ASSIGN_OR_RETURN(const x11::Windows windows, x11::Windows::Create(*connection));
  ASSIGN_OR_RETURN(x11::SpareKeys spares, x11::SpareKeys::Create(*connection));
  auto desktop =
      std::make_unique<X11Desktop>(std::move(connection), windows, std::move(spares), options);
  if (!options.only_looks) RETURN_IF_ERROR(desktop->Recover());
  RETURN_IF_ERROR(desktop->Refresh());
  return desktop;
}

}  // namespace steadyhand::executor
