#pragma once

#include <string>

#include "services/planner/api/envelope.h"
#include "services/planner/dispatch/surroundings.h"
#include "services/planner/secrets/vault.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

Vault VaultOf(const Surroundings& surroundings, const Caller& caller, const std::string& session);

// The `Planner` calls that queue sessions, and the one that makes a routine of one.
absl::StatusOr<v1::Session> CreateSession(const Surroundings& surroundings, const Caller& caller,
                                          const v1::CreateSessionRequest& request);
absl::StatusOr<v1::Session> RetrySession(const Surroundings& surroundings, const Caller& caller,
                                         const v1::RetrySessionRequest& request);
absl::StatusOr<v1::RetrySessionsResponse> RetrySessions(const Surroundings& surroundings,
                                                        const Caller& caller,
                                                        const v1::RetrySessionsRequest& request);
absl::StatusOr<v1::Routine> SaveRoutine(const Surroundings& surroundings, const Caller& caller,
                                        const v1::SaveRoutineRequest& request);

}  // namespace steadyhand::planner
