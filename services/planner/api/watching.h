#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "services/planner/api/front_desk.h"

// The calls that wait. Each ends with UNAVAILABLE when the planner stops, which tells the caller to
// go on at another.
namespace steadyhand::planner {

struct Audience {
  // Whether the caller has hung up, or its deadline has passed.
  std::function<bool()> gone;
  // Stopped when the planner shuts down.
  std::stop_token shutdown;
};

// `own_address` tells this planner's sessions from those whose text must be relayed.
absl::Status WatchSession(const Surroundings& surroundings, const std::string& own_address,
                          const Caller& caller, const v1::WatchSessionRequest& request,
                          const Audience& audience,
                          const std::function<void(const v1::WatchSessionResponse&)>& send);

absl::StatusOr<v1::Session> WaitSession(const Surroundings& surroundings, const Caller& caller,
                                        const v1::WaitSessionRequest& request,
                                        const Audience& audience);

// Serves another planner's watcher.
absl::Status RelayLiveText(Newsroom& newsroom, const wire::SessionKey& session,
                           const Audience& audience,
                           const std::function<void(const v1::LiveText&)>& send);

}  // namespace steadyhand::planner
