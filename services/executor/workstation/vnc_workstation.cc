#include "services/executor/workstation/vnc_workstation.h"

#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/vnc/reset_command.h"
#include "services/executor/vnc/vnc.h"
#include "services/executor/workstation/computer_workstation.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

namespace steadyhand::executor {
namespace {

// What the action would need beyond a screen, a keyboard and a pointer. Empty if nothing.
absl::string_view BeyondVnc(const v1::Action& action) {
  if (action.has_launch()) return "start programs";
  if (action.has_shell()) return "run shell commands";
  if (action.has_browser()) return "carry out browser actions";
  const bool uses_files = action.has_view_file() || action.has_create_file() ||
                          action.has_replace_in_file() || action.has_insert_in_file() ||
                          action.has_put_file() || action.has_get_file();
  return uses_files ? "read or write files" : "";
}

// The button that the action presses, which only has to be right for those that VNC may lack.
std::optional<Button> RarestButtonOf(const v1::Action& action) {
  if (action.has_scroll())
    return action.scroll().right() != 0 ? Button::kWheelRight : Button::kWheelDown;
  if (!action.has_click() && !action.has_drag() && !action.has_button_down()) return std::nullopt;
  const v1::Button button = action.has_click()  ? action.click().button()
                            : action.has_drag() ? action.drag().button()
                                                : action.button_down().button();
  return button == v1::BUTTON_BACK || button == v1::BUTTON_FORWARD ? Button::kBack : Button::kLeft;
}

class VncWorkstation : public ComputerWorkstation {
 public:
  explicit VncWorkstation(MachineOptions options) : options_(std::move(options)) {}

  absl::Status Prepare(const std::stop_token& stop) override {
    computer_.reset();
    in_use_ = dropped_held_input_ = false;
    // A machine that is slow to start is not reset again each time that it fails to answer.
    if (!options_.reset_command.empty() && SteadyNow() >= next_reset_) {
      RETURN_IF_ERROR(RunResetCommand(options_.reset_command, options_.vnc.address,
                                      options_.reset_timeout, stop));
      next_reset_ = SteadyNow() + options_.reset_timeout;
      added_keys_->clear();
    }
    ASSIGN_OR_RETURN(std::unique_ptr<VncDesktop> desktop,
                     ConnectToVnc(options_.vnc, added_keys_, options_.reconnect_timeout, stop));
    next_reset_ = absl::InfinitePast();
    desktop_ = desktop.get();
    computer_ = std::make_unique<Computer>(std::move(desktop));
    return absl::OkStatus();
  }

  absl::Status CheckAlive() override {
    const absl::Status alive = ComputerWorkstation::CheckAlive();
    return alive.ok() ? alive : Reconnect({});
  }

  OpenView view_opener() const override { return desktop_->view_opener(); }

  void BeginBatch(const wire::PerformRequest& /*request*/) override { in_use_ = true; }

  Performed Perform(const v1::Action& action, const ViewSettings& view,
                    const std::stop_token& stop) override {
    if (const absl::string_view wanted = BeyondVnc(action); !wanted.empty()) {
      return {NothingSent(absl::StrCat("This machine is driven over VNC, which cannot ", wanted,
                                       ". Use the pointer and the keyboard"))};
    }
    if (const absl::Status open = Reconnect(stop); !open.ok()) return {NothingSent(open.message())};
    if (SendsInput(action) && std::exchange(dropped_held_input_, false)) {
      return {NothingSent(
          "The connection to the machine was interrupted, which released the keys and buttons that "
          "were held down. Look at the screen, and hold them again if needed")};
    }
    // Later would be after the pointer has moved.
    if (const std::optional<Button> button = RarestButtonOf(action)) {
      const absl::Status possible = desktop_->CheckButton(*button);
      if (!possible.ok()) return {NothingSent(possible.message())};
    }
    const uint64_t sent_before = desktop_->inputs_sent();
    Performed performed = ComputerWorkstation::Perform(action, view, stop);
    if (desktop_->connected()) return performed;
    return AfterLostConnection(std::move(performed), sent_before);
  }

  bool ReleaseHeldInput() override {
    // QEMU keeps a button down when its client goes.
    if (desktop_->holds_input()) Reconnect({}).IgnoreError();
    const bool any = ComputerWorkstation::ReleaseHeldInput();
    return std::exchange(dropped_held_input_, false) || any;
  }

 private:
  absl::Status Reconnect(const std::stop_token& stop) {
    if (desktop_->connected()) return absl::OkStatus();
    dropped_held_input_ |= desktop_->holds_input();
    // With no session to keep, it is better to stop offering the machine.
    RETURN_IF_ERROR(
        desktop_->Reconnect(in_use_ ? options_.reconnect_timeout : absl::ZeroDuration(), stop));
    ComputerWorkstation::ReleaseHeldInput();
    LogWarning("connected to the VNC server again", {{"address", options_.vnc.address}});
    return absl::OkStatus();
  }

  // Corrects an outcome by what the server is known to have received.
  Performed AfterLostConnection(Performed performed, uint64_t sent_before) const {
    const bool unknown = performed.result.outcome() == v1::OUTCOME_UNKNOWN;
    if (desktop_->inputs_sent() == sent_before)
      return unknown ? Performed{NothingSent(performed.result.message())} : std::move(performed);
    if (unknown || desktop_->inputs_confirmed() == desktop_->inputs_sent()) return performed;
    return {MakeResult(v1::OUTCOME_UNKNOWN,
                       "The connection to the machine was lost before it confirmed the input, "
                       "which may or may not have arrived.")};
  }

  const MachineOptions options_;
  const AddedKeys added_keys_ = std::make_shared<std::set<keys::Keysym>>();
  // Owned by the computer.
  VncDesktop* desktop_ = nullptr;
  absl::Time next_reset_ = absl::InfinitePast();
  bool in_use_ = false;
  // The session has yet to be told.
  bool dropped_held_input_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Workstation>> MakeVncWorkstation(const MachineOptions& options) {
  RETURN_IF_ERROR(CheckVncOptions(options.vnc));
  if (options.vnc.key_interval > absl::Milliseconds(200))
    return absl::InvalidArgumentError("--vnc-key-interval is at most 200ms");
  return std::make_unique<VncWorkstation>(options);
}

}  // namespace steadyhand::executor
