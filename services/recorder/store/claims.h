#pragma once

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

// The `Journal` calls of the same names.
namespace steadyhand::recorder {

// Takes no lock and writes nothing when there is nothing to claim.
absl::StatusOr<wire::ClaimSessionsResponse> ClaimSessions(
    sql::Connection& db, const wire::ClaimSessionsRequest& request);

absl::StatusOr<wire::RenewClaimsResponse> RenewClaims(sql::Connection& db,
                                                      const wire::RenewClaimsRequest& request);

absl::StatusOr<wire::YieldClaimResponse> YieldClaim(sql::Connection& db,
                                                    const wire::YieldClaimRequest& request);

}  // namespace steadyhand::recorder
