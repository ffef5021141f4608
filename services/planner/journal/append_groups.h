#pragma once

#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <stop_token>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/journal.pb.h"

namespace steadyhand::planner {

// Gathers the appends that come while earlier ones are under way, so that they share one call and
// one commit. An append that finds a lane free goes at once. Thread-safe.
class AppendGroups {
 public:
  using Alone = absl::FunctionRef<absl::Status()>;
  using Together = absl::FunctionRef<absl::StatusOr<wire::AppendTogetherResponse>(
      const wire::AppendTogetherRequest&)>;

  // OK if a group has stored `request`, and otherwise what `alone` returns. A group is sent through
  // the `together` of its first member, which must have a deadline.
  absl::Status Append(const wire::AppendRequest& request, Alone alone, Together together,
                      const std::stop_token& stop);

 private:
  struct Group;

  // Waits for a lane, closes the group, and runs `call` in that lane.
  void Send(std::unique_lock<std::mutex> lock, const Group& group, absl::FunctionRef<void()> call);

  std::mutex mutex_;
  std::condition_variable lane_freed_;
  // Until when each is taken, by SteadyNow. With two, one group is prepared while another commits.
  std::array<absl::Time, 2> lanes_ = {absl::InfinitePast(), absl::InfinitePast()};
  // The group that still takes members, if any.
  std::shared_ptr<Group> open_;
};

}  // namespace steadyhand::planner
