#pragma once

#include <memory>

#include "services/executor/computer/computer.h"
#include "services/executor/lease/workstation.h"

namespace steadyhand::executor {

// What every workstation with a `Desktop` has in common.
class ComputerWorkstation : public Workstation {
 public:
  absl::Status CheckAlive() override { return computer_->CheckAlive(); }
  v1::Size screen_size() const override { return computer_->screen_size(); }
  std::set<v1::Capability> capabilities() const override { return computer_->capabilities(); }

  absl::StatusOr<WindowNames> FocusedWindowNames() override {
    return computer_->FocusedWindowNames();
  }

  Performed Perform(const v1::Action& action, const ViewSettings& view,
                    const std::stop_token& stop) override {
    return computer_->Perform(action, view, stop);
  }

  Resolution Resolve(const std::vector<v1::Action>& actions, const ViewSettings& view,
                     const std::stop_token& stop) override {
    return computer_->Resolve(actions, view, stop);
  }

  Performed Expect(const v1::Expect& expect, absl::string_view png, const ViewSettings& view,
                   const std::stop_token& stop) override {
    return computer_->Expect(expect, png, view, stop);
  }

  std::optional<Performed> RefuseIfStale(const v1::Action& action, const Basis& basis,
                                         const ViewSettings& view,
                                         const std::stop_token& stop) override {
    return computer_->RefuseIfStale(action, basis, view, stop);
  }

  bool WatchScreen() override { return computer_->WatchScreen(); }
  Hands hands() override { return computer_->hands(); }
  bool ReleaseHeldInput() override { return computer_->ReleaseHeldInput(); }

 protected:
  // Made by `Prepare`.
  std::unique_ptr<Computer> computer_;
};

}  // namespace steadyhand::executor
