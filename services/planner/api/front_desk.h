#pragma once

#include <string>

#include "services/planner/api/creation.h"
#include "services/planner/api/envelope.h"
#include "services/planner/dispatch/surroundings.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

// The Planner API's unary calls, without gRPC. They go through the Journal, so it does not matter
// which planner runs the session. Thread-safe.
class FrontDesk {
 public:
  explicit FrontDesk(const Surroundings& surroundings) : surroundings_(surroundings) {}

  absl::StatusOr<v1::Session> Handle(const Caller& caller,
                                     const v1::CreateSessionRequest& request) {
    return CreateSession(surroundings_, caller, request);
  }
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::RetrySessionRequest& request) {
    return RetrySession(surroundings_, caller, request);
  }
  absl::StatusOr<v1::RetrySessionsResponse> Handle(const Caller& caller,
                                                   const v1::RetrySessionsRequest& request) {
    return RetrySessions(surroundings_, caller, request);
  }
  absl::StatusOr<v1::Routine> Handle(const Caller& caller, const v1::SaveRoutineRequest& request) {
    return SaveRoutine(surroundings_, caller, request);
  }
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::GetSessionRequest& request);
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::RespondRequest& request);
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::SendMessageRequest& request);
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::CancelSessionRequest& request);
  absl::StatusOr<v1::CancelSessionsResponse> Handle(const Caller& caller,
                                                    const v1::CancelSessionsRequest& request);
  absl::StatusOr<v1::Brake> Handle(const Caller& caller, const v1::PauseQueueRequest& request);
  absl::StatusOr<v1::Brake> Handle(const Caller& caller, const v1::ResumeQueueRequest& request);
  absl::StatusOr<v1::ListBrakesResponse> Handle(const Caller& caller,
                                                const v1::ListBrakesRequest& request);
  absl::StatusOr<v1::ListPoolsResponse> Handle(const Caller& caller,
                                               const v1::ListPoolsRequest& request);
  absl::StatusOr<v1::RequestAnswer> Handle(const Caller& caller,
                                           const v1::LookUpRequestRequest& request);
  absl::StatusOr<v1::ApiKey> Handle(const Caller& caller, const v1::GetCallerRequest& /*request*/) {
    return caller.key;
  }

 private:
  absl::Status CheckSelector(const v1::SessionSelector& selector) const;

  const Surroundings surroundings_;
};

}  // namespace steadyhand::planner
