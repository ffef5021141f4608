#pragma once

#include "services/recorder/store/ledger.h"
#include "steadyhand/v1/review.pb.h"

// The `Recorder` calls of the same names.
namespace steadyhand::recorder {

absl::StatusOr<v1::Session> ResolveSession(sql::Connection& db, const Author& author,
                                           const v1::ResolveSessionRequest& request);
absl::StatusOr<v1::ResolveSessionsResponse> ResolveSessions(
    sql::Connection& db, const Author& author, const v1::ResolveSessionsRequest& request);

}  // namespace steadyhand::recorder
