#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/executor/desktop/desktop.h"
#include "services/executor/screen/activity.h"
#include "services/executor/screen/screen.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::executor {

// What ends the wait for a first change early.
enum class FirstChange : uint8_t {
  kAny,
  // One that is more than a control's feedback.
  kEffect,
  // None does, because the action's own early changes would hide a late one.
  kNone,
};

struct SettleRule {
  absl::Duration first_change;
  FirstChange ended_by = FirstChange::kAny;
  absl::Duration quiet;
  // Replaces `quiet` once a tenth of the screen has changed.
  absl::Duration quiet_after_large_change;
  absl::Duration timeout;
  // Quiet counts only if the application is then idle too.
  bool confirms_quiet = false;
};

struct Settled {
  v1::Settling settling = v1::SETTLING_UNSPECIFIED;
  // What a model should know about the picture, if anything.
  std::string remark;
};

// Waits for the screen to come to rest after one action.
class Settler {
 public:
  // Call just before the action, with what `screen.Update()` has just returned.
  Settler(Desktop& desktop, Screen& screen, const std::vector<Change>& earlier,
          const SettleRule& rule);

  // Watches the screen until something is drawn, for at most `timeout`.
  absl::Status Observe(absl::Duration timeout, const std::stop_token& stop);
  // Gives the application a moment to react in the middle of the action.
  absl::Status Rest(const std::stop_token& stop);
  // Call after the action. A stop request ends the wait.
  absl::StatusOr<Settled> Settle(const std::stop_token& stop);

 private:
  // When the screen counts as settled, if it stays as it was at `now`.
  absl::Time SettleTime(absl::Time start, absl::Time now, Point pointer) const;
  Settled Report() const;

  Desktop& desktop_;
  Screen& screen_;
  const SettleRule rule_;
  // Kept only for `FirstChange::kEffect`.
  const Bitmap before_;
  Activity activity_;
  absl::Time last_look_ = absl::InfinitePast();
};

}  // namespace steadyhand::executor
