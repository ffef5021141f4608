#include "services/executor/computer/computer.h"

#include <utility>
#include <vector>

#include "services/executor/computer/parts.h"
#include "services/executor/computer/results.h"
#include "services/lib/base/wait.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

Performed Timed(const std::stop_token& stop,
                absl::FunctionRef<absl::StatusOr<Performed>()> perform) {
  if (stop.stop_requested()) return StoppedBeforeItBegan();
  const absl::Time start = SteadyNow();
  absl::StatusOr<Performed> result = perform();
  Performed performed = result.ok() ? *std::move(result) : Refused(result.status());
  *performed.result.mutable_duration() = ToProto(SteadyNow() - start);
  return performed;
}

}  // namespace

Computer::Computer(std::unique_ptr<Desktop> desktop)
    : parts_(std::make_unique<Parts>(std::move(desktop))) {}

Computer::~Computer() { ReleaseHeldInput(); }

v1::Size Computer::screen_size() const { return observation::ToSize(parts_->desktop->size()); }

std::set<v1::Capability> Computer::capabilities() const {
  std::set<v1::Capability> all = {v1::CAPABILITY_COMPUTER};
  if (parts_->desktop->knows_windows()) all.insert(v1::CAPABILITY_WINDOWS);
  if (parts_->desktop->has_clipboard()) all.insert(v1::CAPABILITY_CLIPBOARD);
  if (observation::CanReadWords()) all.insert(v1::CAPABILITY_WORDS);
  return all;
}

absl::Status Computer::CheckAlive() { return parts_->desktop->Refresh(); }

absl::StatusOr<WindowNames> Computer::FocusedWindowNames() {
  return parts_->desktop->FocusedWindowNames();
}

Performed Computer::Perform(const v1::Action& action, const ViewSettings& view,
                            const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Perform(action, view, stop); });
}

Performed Computer::Launch(const v1::Launch& launch, absl::FunctionRef<v1::ActionResult()> start,
                           const ViewSettings& view, const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Launch(launch, start, view, stop); });
}

Performed Computer::Expect(const v1::Expect& expect, absl::string_view png,
                           const ViewSettings& view, const std::stop_token& stop) {
  return Timed(stop, [&] { return parts_->Expect(expect, png, view, stop); });
}

v1::ActionResult Computer::PerformAside(absl::FunctionRef<v1::ActionResult()> perform) {
  parts_->guard.BeginAction();
  v1::ActionResult result = perform();
  parts_->guard.EndAction(false);
  return result;
}

Resolution Computer::Resolve(const std::vector<v1::Action>& actions, const ViewSettings& view,
                             const std::stop_token& stop) {
  return parts_->Resolve(actions, view, stop);
}

std::optional<Performed> Computer::RefuseIfStale(const v1::Action& action, const Basis& basis,
                                                 const ViewSettings& view,
                                                 const std::stop_token& stop) {
  absl::StatusOr<std::optional<Performed>> refusal =
      parts_->RefuseIfStale(action, basis, view, stop);
  return refusal.ok() ? *std::move(refusal) : Refused(refusal.status());
}

bool Computer::WatchScreen() { return parts_->guard.Watch(); }

Hands Computer::hands() {
  const gesture::Keys& held = parts_->input.held_keys();
  Hands hands = {{held.begin(), held.end()}};
  if (const absl::StatusOr<Performed> report = parts_->ReportPointer(); report.ok())
    hands.pointer = report->result.cursor();
  return hands;
}

bool Computer::ReleaseHeldInput() {
  const bool any = parts_->input.ReleaseAll();
  parts_->desktop->RestoreKeyboard().IgnoreError();
  return any;
}

}  // namespace steadyhand::executor
