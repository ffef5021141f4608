#pragma once

#include <functional>
#include <string>

#include "clients/cli/connection.h"

// Calls that last as long as their session needs: for a desktop, an approval or a slow action.
namespace steadyhand::cli {

struct LongCallOptions {
  // How long to try to reach a planner that is lost.
  absl::Duration reconnect_time = kDefaultReconnectTime;
  // For all tries together.
  rpc::CallOptions limit = {.timeout = absl::InfiniteDuration()};
  // While the call lasts, gets the session about once a second, on another thread.
  std::function<void(const v1::Session&)> on_look;
};

// Repeats `attempt` while its connection breaks. CANCELLED and DEADLINE_EXCEEDED come from `limit`.
absl::Status Persist(const Planner& planner, const std::string& session,
                     const LongCallOptions& options,
                     absl::FunctionRef<absl::Status(const rpc::CallOptions&)> attempt);

// Every try sends the same request, so one that changes state needs a request id.
template <typename Request, typename Response>
absl::StatusOr<Response> LongCall(const Planner& planner,
                                  grpc::Status (Planner::Stub::*method)(grpc::ClientContext*,
                                                                        const Request&, Response*),
                                  const Request& request, const LongCallOptions& options) {
  absl::StatusOr<Response> response;
  RETURN_IF_ERROR(Persist(planner, request.name(), options, [&](const rpc::CallOptions& limit) {
    response = rpc::Call(planner.stub(), method, request, limit);
    return response.status();
  }));
  return response;
}

// Whether a call that ended with this error may have reached its session, given a key that worked
// before the call.
bool MayHaveArrived(const absl::Status& error);

absl::StatusOr<v1::Session> ReadSession(const Planner& planner, const std::string& name,
                                        const Patience& patience = {});

}  // namespace steadyhand::cli
