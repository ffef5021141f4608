#pragma once

#include <string>

#include "services/recorder/store/ledger.h"
#include "steadyhand/v1/retention.pb.h"

// What is to be kept, and for how long.
namespace steadyhand::recorder {

absl::StatusOr<v1::Retention> ReadRetention(sql::Connection& db, const std::string& tenant);

// The `Recorder` calls of the same names.
absl::StatusOr<v1::Retention> SetRetention(sql::Connection& db, const Author& author,
                                           const v1::SetRetentionRequest& request);
absl::StatusOr<v1::SetLegalHoldResponse> SetLegalHold(sql::Connection& db, const Author& author,
                                                      const v1::SetLegalHoldRequest& request);

}  // namespace steadyhand::recorder
