#include "services/executor/workstation/x11_workstation.h"

#include <utility>

#include "services/executor/workstation/computer_workstation.h"
#include "services/executor/x11/x11.h"
#include "services/lib/base/status.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor {
namespace {

class X11Workstation : public ComputerWorkstation {
 public:
  explicit X11Workstation(std::unique_ptr<HostClient> host) : host_(std::move(host)) {}

  absl::Status Prepare(const std::stop_token& stop) override {
    computer_.reset();
    ASSIGN_OR_RETURN(const HostClient::Display display, host_->Reset(stop));
    display_ = {.display = display.name, .cookie = display.cookie};
    ASSIGN_OR_RETURN(std::unique_ptr<Desktop> desktop, ConnectToX11(display_));
    computer_ = std::make_unique<Computer>(std::move(desktop));
    return absl::OkStatus();
  }

  absl::Status CheckAlive() override {
    if (!host_->Alive()) return absl::UnavailableError("the desktop's host program has ended");
    return computer_->CheckAlive();
  }

  std::set<v1::Capability> capabilities() const override {
    std::set<v1::Capability> all = computer_->capabilities();
    all.insert({v1::CAPABILITY_PROGRAMS, v1::CAPABILITY_FILES});
    return all;
  }

  OpenView view_opener() const override {
    X11Options options = display_;
    options.only_looks = true;
    return [options] { return ConnectToX11(options); };
  }

  Performed Perform(const v1::Action& action, const ViewSettings& view,
                    const std::stop_token& stop) override {
    if (!HostClient::Handles(action)) return computer_->Perform(action, view, stop);
    const auto on_host = [&] {
      absl::StatusOr<v1::ActionResult> result = host_->Perform(action, stop);
      return result.ok() ? *std::move(result)
                         : MakeResult(v1::OUTCOME_UNKNOWN, result.status().message());
    };
    if (action.has_launch()) return computer_->Launch(action.launch(), on_host, view, stop);
    return {SendsInput(action) ? computer_->PerformAside(on_host) : on_host()};
  }

 private:
  std::unique_ptr<HostClient> host_;
  X11Options display_;
};

}  // namespace

std::unique_ptr<Workstation> MakeX11Workstation(std::unique_ptr<HostClient> host) {
  return std::make_unique<X11Workstation>(std::move(host));
}

}  // namespace steadyhand::executor
