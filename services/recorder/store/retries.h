#pragma once

#include <string>

#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/review.pb.h"

// Both run in the caller's transaction.
namespace steadyhand::recorder {

// Notes a new session as the retry of the one that it names, if it names one. That must allow it.
absl::Status LinkRetry(sql::Connection& db, const std::string& tenant, const v1::Session& retry);

// The page of sessions that `Planner.RetrySessions` is to retry.
absl::StatusOr<v1::RetrySessionsResponse> PickRetries(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::RetrySessionsRequest& request);

}  // namespace steadyhand::recorder
