#include "services/executor/vnc/vnc.h"

#include <atomic>
#include <utility>

#include "services/executor/vnc/connection.h"
#include "services/executor/vnc/cut_text.h"
#include "services/executor/vnc/keyboard.h"
#include "services/executor/vnc/pointer.h"
#include "services/executor/vnc/wire.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor {
namespace {

// How long a view waits for a server that has gone away.
constexpr absl::Duration kViewPatience = absl::Seconds(10);
constexpr int kMostResizesInARow = 10;

// What a desktop and its views have in common.
struct Shared {
  explicit Shared(const VncOptions& given) : options(given), link(given) {}

  const VncOptions options;
  vnc::Link link;
  // VNC does not tell where the pointer is, so this is where we last put it.
  std::atomic<Point> pointer;
};

// The half of a desktop that only looks. It is all of a view.
template <typename Interface>
class VncScreen : public Interface {
 public:
  explicit VncScreen(std::shared_ptr<Shared> shared)
      : shared_(std::move(shared)), connection_(shared_->link.latest()) {}
  ~VncScreen() override { connection_->mirror().Forget(this); }

  image::Size size() const override { return picture_.size; }

  absl::StatusOr<image::BitmapView> Capture(image::Rect area) override {
    // During a resize this keeps the last whole picture, which has the size that the caller knows.
    connection_->mirror().CopyTo(picture_, /*may_resize=*/false);
    return picture_.view().Crop(area);
  }

  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(absl::Duration timeout,
                                                         const std::stop_token& stop) override {
    return connection_->AwaitDamage(this, timeout, stop);
  }

  absl::StatusOr<Point> PointerPosition() override { return shared_->pointer.load(); }

 protected:
  const std::shared_ptr<Shared> shared_;
  std::shared_ptr<vnc::Connection> connection_;
  vnc::Picture picture_;
};

class VncView final : public VncScreen<DesktopView> {
 public:
  using VncScreen::VncScreen;

  absl::Status Refresh() override {
    if (connection_->mirror().CopyTo(picture_, /*may_resize=*/true) || !picture_.bytes.empty())
      return absl::OkStatus();
    return absl::UnavailableError("the screen is changing its size");
  }

  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(absl::Duration timeout,
                                                         const std::stop_token& stop) override {
    absl::StatusOr<std::optional<image::Rect>> damage = VncScreen::AwaitDamage(timeout, stop);
    if (damage.ok()) return damage;
    // A caller that cannot be stopped is not kept waiting.
    if (!stop.stop_possible()) return std::nullopt;
    ASSIGN_OR_RETURN(connection_, shared_->link.Connect(kViewPatience, stop));
    return VncScreen::AwaitDamage(timeout, stop);
  }
};

class DrivenVncDesktop final : public VncScreen<VncDesktop> {
 public:
  DrivenVncDesktop(std::shared_ptr<Shared> shared, AddedKeys added_keys)
      : VncScreen(std::move(shared)),
        keyboard_(shared_->options.spare_keys, std::move(added_keys)) {}

  ~DrivenVncDesktop() override {
    ConfirmInput().IgnoreError();
    shared_->link.Close();
  }

  absl::Status Refresh() override {
    // A resize can begin just after an answer.
    for (int tried = 0; tried < kMostResizesInARow; ++tried) {
      RETURN_IF_ERROR(connection_->Sync());
      if (connection_->mirror().CopyTo(picture_, /*may_resize=*/true)) return absl::OkStatus();
    }
    connection_->Close("the screen keeps changing its size");
    return connection_->status();
  }

  absl::StatusOr<image::BitmapView> Capture(image::Rect area) override {
    RETURN_IF_ERROR(connection_->status());
    return VncScreen::Capture(area);
  }

  // Only the server can be asked.
  absl::StatusOr<bool> AwaitApplication(absl::Duration, const std::stop_token&) override {
    RETURN_IF_ERROR(ConfirmInput());
    return true;
  }

  bool knows_windows() const override { return false; }
  absl::StatusOr<std::vector<WindowId>> Windows() override { return std::vector<WindowId>(); }
  absl::StatusOr<WindowStack> Stack() override { return WindowStack(); }
  absl::StatusOr<WindowNames> FocusedWindowNames() override { return WindowNames(); }

  bool has_clipboard() const override { return shared_->options.has_clipboard; }

  absl::StatusOr<std::string> ReadClipboard() override {
    RETURN_IF_ERROR(connection_->Sync());
    return vnc::FromCutText(connection_->mirror().clipboard());
  }

  absl::Status WriteClipboard(std::string_view text) override {
    ASSIGN_OR_RETURN(std::string latin1, vnc::ToCutText(text));
    RETURN_IF_ERROR(connection_->SendCutText(std::move(latin1)));
    return connection_->Sync();
  }

  absl::Status Move(Point point) override {
    RETURN_IF_ERROR(pointer_.Move(*connection_, point));
    shared_->pointer = point;
    return absl::OkStatus();
  }

  absl::Status SetButton(Button button, Stroke stroke) override {
    return pointer_.Set(*connection_, button, stroke);
  }

  absl::Status SetKey(keys::Keysym key, Stroke stroke) override {
    return keyboard_.Set(*connection_, key, stroke);
  }

  absl::Status TapKey(keys::Keysym key) override { return keyboard_.Tap(*connection_, key); }

  Typed Type(std::u32string_view text, const std::stop_token& stop) override {
    return keyboard_.Type(*connection_, text, stop);
  }

  absl::Status RestoreKeyboard() override { return ConfirmInput(); }

  absl::Status Reconnect(absl::Duration patience, const std::stop_token& stop) override {
    if (connected()) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::shared_ptr<vnc::Connection> made, shared_->link.Connect(patience, stop));
    const std::shared_ptr<vnc::Connection> last = std::exchange(connection_, std::move(made));
    RETURN_IF_ERROR(pointer_.Recover(*connection_, *last));
    RETURN_IF_ERROR(keyboard_.Recover(*connection_));
    return Refresh();
  }

  bool connected() const override { return connection_->status().ok(); }
  bool holds_input() const override { return keyboard_.holds_keys() || pointer_.holds_buttons(); }
  uint64_t inputs_sent() const override { return connection_->sent(); }
  uint64_t inputs_confirmed() const override { return connection_->confirmed(); }

  absl::Status CheckButton(Button button) const override {
    return vnc::CheckButton(connection_->mirror().facts(), button);
  }

  std::function<absl::StatusOr<std::unique_ptr<DesktopView>>()> view_opener() const override {
    return [shared = shared_]() -> absl::StatusOr<std::unique_ptr<DesktopView>> {
      auto view = std::make_unique<VncView>(shared);
      RETURN_IF_ERROR(view->Refresh());
      return view;
    };
  }

 private:
  absl::Status ConfirmInput() {
    return inputs_confirmed() == inputs_sent() ? connection_->status() : connection_->Sync();
  }

  vnc::Keyboard keyboard_;
  vnc::Pointer pointer_;
};

}  // namespace

absl::Status CheckVncOptions(const VncOptions& options) {
  RETURN_IF_ERROR(vnc::CheckWireOptions(options));
  return vnc::ReadPassword(options).status();
}

absl::StatusOr<std::unique_ptr<VncDesktop>> ConnectToVnc(const VncOptions& options,
                                                         AddedKeys added_keys,
                                                         absl::Duration patience,
                                                         const std::stop_token& stop) {
  auto shared = std::make_shared<Shared>(options);
  RETURN_IF_ERROR(shared->link.Connect(patience, stop).status());
  auto desktop = std::make_unique<DrivenVncDesktop>(std::move(shared), std::move(added_keys));
  RETURN_IF_ERROR(desktop->Refresh());
  // This also releases the buttons that an earlier client left down, except on QEMU.
  if (desktop->CheckButton(Button::kLeft).ok())
    RETURN_IF_ERROR(desktop->Move({desktop->size().width / 2, desktop->size().height / 2}));
  return desktop;
}

}  // namespace steadyhand::executor
