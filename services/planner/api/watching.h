#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "services/lib/rpc/credentials.h"
#include "services/planner/api/front_desk.h"

// The calls that wait. Each ends with UNAVAILABLE when the planner stops, which tells the caller to
// go on at another.
namespace steadyhand::planner {

struct Audience {
  // Whether the caller has hung up, or its deadline has passed.
  std::function<bool()> gone;
  // Stopped when the planner shuts down.
  std::stop_token shutdown;
  // Fails once the caller's key has expired or been revoked.
  std::function<absl::Status()> check_key = absl::OkStatus;

  // Fails once the call must end.
  absl::Status Check() const;
};

// How live text is fetched from the planner that owns a session.
struct Relays {
  // Where the others reach this planner's Relay.
  std::string own_address;
  rpc::Credentials credentials;
};

absl::Status WatchSession(const Surroundings& surroundings, const Relays& relays,
                          const Caller& caller, const v1::WatchSessionRequest& request,
                          const Audience& audience,
                          const std::function<void(const v1::WatchSessionResponse&)>& send);

absl::StatusOr<v1::Session> WaitSession(const Surroundings& surroundings, const Caller& caller,
                                        const v1::WaitSessionRequest& request,
                                        const Audience& audience);

// The first event after `after` that is `wanted`. SESSION_ENDED if the log ends without one.
absl::StatusOr<v1::Event> AwaitEvent(const Surroundings& surroundings,
                                     const wire::SessionKey& session, int64_t after,
                                     const Audience& audience,
                                     absl::FunctionRef<bool(const v1::Event&)> wanted);

// Serves another planner's watcher.
absl::Status RelayLiveText(Newsroom& newsroom, const wire::SessionKey& session,
                           const Audience& audience,
                           const std::function<void(const v1::LiveText&)>& send);

}  // namespace steadyhand::planner
