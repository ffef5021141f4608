#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include <absl/strings/match.h>

#include "services/executor/lease/workstation.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/actions.h"

namespace steadyhand::executor {

// What a test sees of the fake, and how it steers it.
struct FakeDesk {
  std::vector<std::string> Typed() {
    const std::lock_guard lock(mutex);
    return typed;
  }

  std::mutex mutex;
  std::vector<std::string> typed;
  // Lets the text "slow" finish.
  Doorbell finish;
  std::atomic<bool> alive = true;
  std::atomic<bool> can_prepare = true;
  std::atomic<bool> holding = false;
  std::atomic<int> desktops_made = 0;
};

// Acts out what an action's text says: "slow", "hold", "fail", "refuse", "crash" or "picture...".
// An action without text is read from its path.
class FakeWorkstation : public Workstation {
 public:
  static constexpr size_t kPictureBytes = size_t{12} << 20;

  explicit FakeWorkstation(FakeDesk& desk) : desk_(desk) {}

  absl::Status Prepare(const std::stop_token&) override {
    if (!desk_.can_prepare) return absl::UnavailableError("no display");
    desk_.alive = true;
    ++desk_.desktops_made;
    return absl::OkStatus();
  }

  absl::Status CheckAlive() override {
    return desk_.alive ? absl::OkStatus() : absl::UnavailableError("the display died");
  }

  absl::StatusOr<WindowNames> FocusedWindowNames() override { return WindowNames(); }

  std::set<v1::Capability> capabilities() const override { return {v1::CAPABILITY_COMPUTER}; }

  v1::Size screen_size() const override {
    v1::Size size;
    size.set_width(640);
    size.set_height(480);
    return size;
  }

  Performed Perform(const v1::Action& action, const ViewSettings&,
                    const std::stop_token& stop) override {
    const std::string text = action.type_text().text() + action.view_file().path();
    if (text == "refuse") return {MakeResult(v1::OUTCOME_REFUSED)};
    {
      const std::lock_guard lock(desk_.mutex);
      desk_.typed.push_back(text);
    }
    if (text == "hold") desk_.holding = true;
    if (text == "crash") desk_.alive = false;
    const bool stopped = text == "slow" && !desk_.finish.Await(absl::Minutes(1), stop);
    if (stopped || text == "fail" || text == "crash") return {MakeResult(v1::OUTCOME_FAILED)};
    Performed performed{MakeResult(v1::OUTCOME_DONE)};
    if (absl::StartsWith(text, "picture")) {
      performed.picture.emplace().mutable_ref()->set_sha256(text);
      performed.picture->mutable_data()->resize(kPictureBytes);
    }
    return performed;
  }

  std::optional<Performed> RefuseIfStale(const v1::Action&, const Basis&, const ViewSettings&,
                                         const std::stop_token&) override {
    return std::nullopt;
  }

  bool WatchScreen() override { return false; }

  OpenView view_opener() const override {
    return [] { return absl::UnavailableError("the fake has no screen"); };
  }

  Hands hands() override { return {}; }

  bool ReleaseHeldInput() override { return desk_.holding.exchange(false); }

 private:
  FakeDesk& desk_;
};

}  // namespace steadyhand::executor
