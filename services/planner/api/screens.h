#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "services/planner/api/watching.h"

namespace steadyhand::planner {

// Live screens. However many callers watch a session here, its executor sends each frame once.
// Thread-safe.
class Screens {
 public:
  explicit Screens(const Surroundings& surroundings) : surroundings_(surroundings) {}

  absl::Status Watch(const Caller& caller, const v1::WatchScreenRequest& request,
                     const Audience& audience,
                     const std::function<void(const v1::LiveFrame&)>& send);

 private:
  class Feed;

  std::shared_ptr<Feed> FeedOf(const wire::SessionKey& session);

  const Surroundings surroundings_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Feed>> feeds_;
};

}  // namespace steadyhand::planner
