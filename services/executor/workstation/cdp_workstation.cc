#include "services/executor/workstation/cdp_workstation.h"

#include <mutex>
#include <optional>
#include <utility>

#include "services/executor/browser/browser.h"
#include "services/executor/browser/page_view.h"
#include "services/executor/cdp/websocket.h"
#include "services/lib/base/status.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/process/child.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

namespace steadyhand::executor {
namespace {

constexpr image::Size kUsualViewport = {1280, 800};

// Tells a session's live view which tab to show. Thread-safe.
class ShownTab {
 public:
  void Set(const std::string& target) {
    const std::lock_guard lock(mutex_);
    target_ = target;
  }
  std::string Get() {
    const std::lock_guard lock(mutex_);
    return target_;
  }

 private:
  std::mutex mutex_;
  std::string target_;
};

class CdpWorkstation : public Workstation {
 public:
  explicit CdpWorkstation(std::string endpoint) : endpoint_(std::move(endpoint)) {}

  absl::Status Prepare(const std::stop_token& stop) override {
    // The last session's context ends with its connection.
    browser_.reset();
    unused_.reset();
    ASSIGN_OR_RETURN(unused_, cdp::OverWebSocket(endpoint_, stop));
    in_use_ = false;
    shown_ = std::make_shared<ShownTab>();
    browser_.emplace(browser::Browser::Options{
        .connect = [this](const std::stop_token& token) { return Connect(token); },
        .viewport = viewport(),
        .on_shown = [shown = shown_](const std::string& target) { shown->Set(target); }});
    return absl::OkStatus();
  }

  // A session that loses the browser is told so by its action, and gets it afresh with the next.
  absl::Status CheckAlive() override {
    if (in_use_ || !HasHungUp()) return absl::OkStatus();
    return absl::UnavailableError("the CDP endpoint has hung up");
  }

  v1::Size screen_size() const override { return viewport(); }
  std::set<v1::Capability> capabilities() const override { return {v1::CAPABILITY_BROWSER}; }

  v1::Size viewport() const override { return observation::ToSize(kUsualViewport); }

  OpenView view_opener() const override {
    return [endpoint = endpoint_,
            shown = shown_]() -> absl::StatusOr<std::unique_ptr<DesktopView>> {
      ASSIGN_OR_RETURN(std::unique_ptr<cdp::Transport> transport, cdp::OverWebSocket(endpoint, {}));
      return browser::ViewOfPage(
          std::move(transport), [shown] { return shown->Get(); }, kUsualViewport);
    };
  }

  absl::StatusOr<WindowNames> FocusedWindowNames() override { return WindowNames(); }

  void BeginBatch(const wire::PerformRequest& request) override {
    in_use_ = true;
    browser_->BeginBatch(request);
  }

  Performed Perform(const v1::Action& action, const ViewSettings& /*view*/,
                    const std::stop_token& stop) override {
    if (action.has_browser()) return browser_->Perform(action, stop);
    v1::Action in_browser;
    if (action.has_screenshot()) in_browser.mutable_browser()->mutable_screenshot();
    if (action.has_wait()) *in_browser.mutable_browser()->mutable_wait() = action.wait();
    if (in_browser.has_browser()) return browser_->Perform(in_browser, stop);
    return {
        NothingSent("This pool has a browser and no desktop, so it takes only browser actions")};
  }

  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const ViewSettings& /*view*/,
                                         const std::stop_token& stop) override {
    return action.has_browser() ? browser_->RefuseIfStale(action, basis, stop) : std::nullopt;
  }

  bool WatchScreen() override { return false; }
  Hands hands() override { return {}; }
  bool ReleaseHeldInput() override { return browser_ && browser_->ReleaseHeldInput(); }

 private:
  // A browser says nothing until it is asked.
  bool HasHungUp() const {
    return unused_ == nullptr || process::AwaitReadable(unused_->incoming(), absl::ZeroDuration());
  }

  absl::StatusOr<browser::Link> Connect(const std::stop_token& stop) {
    if (HasHungUp()) {
      ASSIGN_OR_RETURN(unused_, cdp::OverWebSocket(endpoint_, stop));
    }
    return browser::Link{.transport = std::move(unused_), .shared = true};
  }

  std::string endpoint_;
  // Shows that the endpoint is there, until the session's browser takes it.
  std::unique_ptr<cdp::Transport> unused_;
  bool in_use_ = false;
  std::shared_ptr<ShownTab> shown_;
  std::optional<browser::Browser> browser_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workstation>> MakeCdpWorkstation(std::string endpoint) {
  if (!cdp::IsEndpoint(endpoint)) {
    return absl::InvalidArgumentError(
        "--cdp-endpoint must be a ws://, wss://, http:// or https:// URL");
  }
  return std::make_unique<CdpWorkstation>(std::move(endpoint));
}

}  // namespace steadyhand::executor
