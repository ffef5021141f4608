#include "services/planner/journal/append_groups.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "services/lib/base/wait.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostMembers = 64;
// A larger append costs more than its commit, and would only slow the others down.
constexpr size_t kMostBytesOfAMember = 64 << 10;
// A call that takes longer gives up its lane, so that one that is stuck holds nobody up.
constexpr absl::Duration kLongestTurn = absl::Milliseconds(50);

}  // namespace

struct AppendGroups::Group {
  bool Stored(int place) const {
    return response.ok() && place < response->stored_size() && response->stored(place);
  }

  wire::AppendTogetherRequest request;
  // One for each member after the first, which is rung once the response is there.
  std::deque<Doorbell> answered;
  absl::StatusOr<wire::AppendTogetherResponse> response;
};

absl::Status AppendGroups::Append(const wire::AppendRequest& request, Alone alone,
                                  Together together, const std::stop_token& stop) {
  if (request.ByteSizeLong() > kMostBytesOfAMember) return alone();
  // A copy, since a member may be stopped and leave before its group is sent.
  wire::AppendRequest copy = request;
  std::unique_lock lock(mutex_);
  if (open_ == nullptr || open_->request.appends_size() == kMostMembers) {
    open_ = std::make_shared<Group>();
  }
  const std::shared_ptr<Group> group = open_;
  const int place = group->request.appends_size();
  *group->request.add_appends() = std::move(copy);
  if (place > 0) {
    Doorbell& answered = group->answered.emplace_back();
    lock.unlock();
    const bool stored = answered.Await(absl::InfiniteDuration(), stop) && group->Stored(place);
    return stored ? absl::OkStatus() : alone();
  }

  std::optional<absl::Status> lone_result;
  Send(std::move(lock), *group, [&] {
    if (group->answered.empty()) {
      lone_result = alone();
    } else {
      group->response = together(group->request);
    }
  });
  if (lone_result) return *lone_result;
  for (Doorbell& answered : group->answered) answered.Ring();
  return group->Stored(0) ? absl::OkStatus() : alone();
}

void AppendGroups::Send(std::unique_lock<std::mutex> lock, const Group& group,
                        absl::FunctionRef<void()> call) {
  while (std::ranges::min(lanes_) > SteadyNow()) {
    lane_freed_.wait_for(lock, absl::ToChronoNanoseconds(std::ranges::min(lanes_) - SteadyNow()));
  }
  if (open_.get() == &group) open_ = nullptr;
  absl::Time& lane = *std::ranges::min_element(lanes_);
  const absl::Time end_of_turn = lane = SteadyNow() + kLongestTurn;
  lock.unlock();
  call();
  lock.lock();
  if (lane == end_of_turn) lane = absl::InfinitePast();
  lane_freed_.notify_one();
}

}  // namespace steadyhand::planner
