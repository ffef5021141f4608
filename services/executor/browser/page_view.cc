#include "services/executor/browser/page_view.h"

#include <utility>

#include "services/executor/browser/camera.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {
namespace {

constexpr absl::Duration kFirstFrameTimeout = absl::Seconds(5);

class PageView : public DesktopView {
 public:
  PageView(std::unique_ptr<cdp::Transport> transport, std::function<std::string()> target,
           image::Size blank)
      : connection_(std::move(transport), [this](const cdp::Event& event) { Observe(event); }),
        wanted_target_(std::move(target)),
        pixels_(BlankPixels(blank)) {}

  image::Size size() const override { return pixels_->size; }
  absl::Status Refresh() override { return connection_.status(); }
  absl::StatusOr<image::BitmapView> Capture(image::Rect area) override {
    return pixels_->view().Crop(area);
  }

  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(absl::Duration timeout,
                                                         const std::stop_token& stop) override {
    FollowTarget(stop);
    connection_.Await([&] { return !unseen_.is_null(); }, {stop, timeout}).IgnoreError();
    RETURN_IF_ERROR(connection_.status());
    if (unseen_.is_null()) return std::nullopt;
    ASSIGN_OR_RETURN(pixels_, DecodeScreenshot(std::exchange(unseen_, nullptr)));
    return image::Rect{0, 0, size().width, size().height};
  }

  absl::StatusOr<Point> PointerPosition() override { return Point(); }

 private:
  void FollowTarget(const std::stop_token& stop) {
    const std::string wanted = wanted_target_();
    if (wanted.empty() || std::exchange(target_, wanted) == wanted) return;
    if (!session_.empty()) {
      connection_.Post(cdp::kBrowserSession, "Target.detachFromTarget", {{"sessionId", session_}});
    }
    const absl::StatusOr<Json> attached =
        connection_.Call(cdp::kBrowserSession, "Target.attachToTarget",
                         {{"targetId", wanted}, {"flatten", true}}, {stop});
    // A tab that has closed meanwhile leaves the last picture.
    session_ = attached.ok() ? TextMember(*attached, "sessionId") : "";
    if (attached.ok()) connection_.Post(session_, "Page.startScreencast", {{"format", "png"}});
  }

  void Observe(const cdp::Event& event) {
    if (event.method != "Page.screencastFrame" || event.session != session_) return;
    unseen_ = event.params;
    connection_.Post(session_, "Page.screencastFrameAck",
                     {{"sessionId", IntMember(unseen_, "sessionId")}});
  }

  cdp::Connection connection_;
  std::function<std::string()> wanted_target_;
  std::string target_;
  std::string session_;
  Pixels pixels_;
  // The newest frame, until it is decoded.
  Json unseen_;
};

}  // namespace

std::unique_ptr<DesktopView> ViewOfPage(std::unique_ptr<cdp::Transport> transport,
                                        std::function<std::string()> target, image::Size blank) {
  const bool has_page = !target().empty();
  auto view = std::make_unique<PageView>(std::move(transport), std::move(target), blank);
  // Whoever takes a single frame must not get the blank one. A lost browser shows in the next call.
  if (has_page) view->AwaitDamage(kFirstFrameTimeout, {}).IgnoreError();
  return view;
}

}  // namespace steadyhand::executor::browser
