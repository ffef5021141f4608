#pragma once

#include <string>

#include "services/recorder/sql/connection.h"
#include "steadyhand/v1/query.pb.h"

// The `Recorder` calls of the same names.
namespace steadyhand::recorder {

absl::StatusOr<v1::ListTotalsResponse> ListTotals(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListTotalsRequest& request);

absl::StatusOr<v1::ListFailureGroupsResponse> ListFailureGroups(
    sql::Connection& db, const std::string& tenant, const v1::ListFailureGroupsRequest& request);

}  // namespace steadyhand::recorder
