#pragma once

#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/screen/screen.h"
#include "services/executor/staleness/comparison.h"
#include "services/executor/staleness/timeline.h"

namespace steadyhand::executor {

// Follows the screen from each screenshot on, to tell whether input that was chosen on one still
// fits. Its errors are those of the desktop. Not thread-safe.
class StaleGuard {
 public:
  StaleGuard(Desktop& desktop, Screen& screen) : desktop_(desktop), screen_(screen) {}

  // Call with the screen just updated. Names it by what `encode` returns: its screenshot's digest.
  // `encode` must neither use the desktop nor update the screen. `describe` runs beside it, and may
  // use the desktop.
  void Remember(absl::FunctionRef<std::string()> encode,
                absl::FunctionRef<void(const WindowStack&)> describe);

  // The same for a screen of which no screenshot is handed out.
  absl::Status Mark(absl::string_view name);

  // What changes between these two calls is the session's own doing, as is what changes shortly
  // after them and before the next screenshot.
  void BeginAction();
  void EndAction(bool only_moved_pointer);

  // Looks at the screen if it has to, and returns whether it wants another look soon. That is for
  // a short while after each screenshot and action, to learn what moves by itself.
  bool Watch();

  // What has really changed since the screenshot, or nothing. Pixels that differ get a moment to
  // show that they only blink or turn.
  absl::StatusOr<std::string> FindDifference(absl::string_view sha256, const Aim& aim,
                                             const std::stop_token& stop);

  // The last changes that its own looks took from `Screen`, which will not report them again.
  std::vector<Change> TakeChanges() { return std::exchange(changes_, {}); }

 private:
  // Waits for at most `timeout` until something is drawn.
  absl::Status Look(absl::Duration timeout, const std::stop_token& stop);
  absl::Status Note();

  Desktop& desktop_;
  Screen& screen_;
  Timeline timeline_;
  uint64_t seen_version_ = 0;
  std::vector<Change> changes_;
  // The last look let an action pass, which therefore needs none of its own.
  bool just_passed_ = false;
  Cause cause_ = Cause::kUnknown;
  absl::Time cause_ends_ = absl::InfinitePast();
  absl::Time watch_ends_ = absl::InfinitePast();
};

}  // namespace steadyhand::executor
