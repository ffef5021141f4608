#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/planner/kubernetes/api.h"

namespace steadyhand::planner {

// One planner's part in choosing, through a Lease, the one that scales. A holder counts as dead
// when the Lease has not changed for a while by our own clock, so clocks need not agree.
// Not thread-safe.
class Election {
 public:
  using Clock = std::function<absl::Time()>;

  static constexpr absl::Duration kLeaseDuration = absl::Seconds(15);

  Election(kubernetes::Api& api, std::string lease, Clock clock);

  // Takes or renews the Lease if it may. Losing to a rival is no error.
  absl::Status Stand(const std::stop_token& stop);
  // Frees the Lease if this planner holds it.
  absl::Status Resign();

  // While this holds, a request that starts now ends before a rival can take over.
  bool InOffice() const { return clock_() < term_end_; }
  // Without a break. Meaningful while in office.
  absl::Duration TimeInOffice() const { return clock_() - elected_; }

 private:
  kubernetes::Api& api_;
  const std::string lease_;
  const Clock clock_;

  std::string seen_version_;
  absl::Time last_change_;
  absl::Time elected_;
  absl::Time term_end_ = absl::InfinitePast();
  // Also after a write whose answer was lost.
  bool may_hold_ = false;
};

}  // namespace steadyhand::planner
