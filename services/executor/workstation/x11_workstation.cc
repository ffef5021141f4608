#include "services/executor/workstation/x11_workstation.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "services/executor/browser/browser.h"
#include "services/executor/workstation/computer_workstation.h"
#include "services/executor/x11/x11.h"
#include "services/lib/base/status.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

namespace steadyhand::executor {
namespace {

// The panel, and the browser's tabs and address bar.
constexpr int kHeightAroundViewport = 120;
constexpr int kShortestViewportSide = 200;

class X11Workstation : public ComputerWorkstation {
 public:
  explicit X11Workstation(std::unique_ptr<HostClient> host) : host_(std::move(host)) {}

  absl::Status Prepare(const std::stop_token& stop) override {
    browser_.reset();
    computer_.reset();
    ASSIGN_OR_RETURN(const HostClient::Display display, host_->Reset(stop));
    display_ = {.display = display.name, .cookie = display.cookie};
    ASSIGN_OR_RETURN(std::unique_ptr<Desktop> desktop, ConnectToX11(display_));
    computer_ = std::make_unique<Computer>(std::move(desktop));
    if (display.has_browser) browser_.emplace(BrowserOptions());
    return absl::OkStatus();
  }

  absl::Status CheckAlive() override {
    if (!host_->Alive()) return absl::UnavailableError("the desktop's host program has ended");
    return computer_->CheckAlive();
  }

  std::set<v1::Capability> capabilities() const override {
    std::set<v1::Capability> all = computer_->capabilities();
    all.insert({v1::CAPABILITY_PROGRAMS, v1::CAPABILITY_FILES});
    if (browser_) all.insert(v1::CAPABILITY_BROWSER);
    return all;
  }

  v1::Size viewport() const override { return browser_ ? FittingViewport() : v1::Size(); }

  void BeginBatch(const wire::PerformRequest& request) override {
    if (browser_) browser_->BeginBatch(request);
  }

  OpenView view_opener() const override {
    X11Options options = display_;
    options.only_looks = true;
    return [options] { return ConnectToX11(options); };
  }

  Performed Perform(const v1::Action& action, const ViewSettings& view,
                    const std::stop_token& stop) override {
    if (action.has_browser()) return PerformInBrowser(action, stop);
    if (browser_ && SendsInput(action)) browser_->NoteOtherInput();
    if (!HostClient::Handles(action)) return computer_->Perform(action, view, stop);
    const auto on_host = [&] {
      absl::StatusOr<v1::ActionResult> result = host_->Perform(action, stop);
      return result.ok() ? *std::move(result)
                         : MakeResult(v1::OUTCOME_UNKNOWN, result.status().message());
    };
    if (action.has_launch()) return computer_->Launch(action.launch(), on_host, view, stop);
    return {SendsInput(action) ? computer_->PerformAside(on_host) : on_host()};
  }

  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const ViewSettings& view,
                                         const std::stop_token& stop) override {
    if (!action.has_browser()) return computer_->RefuseIfStale(action, basis, view, stop);
    return browser_ ? browser_->RefuseIfStale(action, basis, stop) : std::nullopt;
  }

  bool ReleaseHeldInput() override {
    const bool in_browser = browser_ && browser_->ReleaseHeldInput();
    return computer_->ReleaseHeldInput() || in_browser;
  }

 private:
  v1::Size FittingViewport() const {
    v1::Size size = screen_size();
    size.set_width(std::max(size.width(), kShortestViewportSide));
    size.set_height(std::max(size.height() - kHeightAroundViewport, kShortestViewportSide));
    return size;
  }

  browser::Browser::Options BrowserOptions() {
    return {
        .connect = [this](const std::stop_token& stop) -> absl::StatusOr<browser::Link> {
          ASSIGN_OR_RETURN(HostClient::Browser started, host_->StartBrowser(stop));
          return browser::Link{cdp::OverPipe(std::move(started.socket)), started.downloads};
        },
        .find_file = [this](const std::string& path,
                            const std::stop_token& stop) { return host_->FindFile(path, stop); },
        .viewport = FittingViewport()};
  }

  Performed PerformInBrowser(const v1::Action& action, const std::stop_token& stop) {
    if (!browser_) return {NothingSent("Chromium is not installed on this desktop")};
    if (!SendsInput(action)) return browser_->Perform(action, stop);
    Performed performed;
    computer_->PerformAside([&] {
      performed = browser_->Perform(action, stop);
      return performed.result;
    });
    return performed;
  }

  std::unique_ptr<HostClient> host_;
  X11Options display_;
  std::optional<browser::Browser> browser_;
};

}  // namespace

std::unique_ptr<Workstation> MakeX11Workstation(std::unique_ptr<HostClient> host) {
  return std::make_unique<X11Workstation>(std::move(host));
}

}  // namespace steadyhand::executor
