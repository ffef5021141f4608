#pragma once

#include <string>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/journal.pb.h"

// The outbox of webhooks, which `Append` fills.
namespace steadyhand::recorder {

// Notes where word of a new session is to go.
absl::Status KeepWebhooks(sql::Connection& db, const std::string& tenant,
                          const v1::Session& session);

// The `Journal` calls of the same names.
absl::StatusOr<wire::ClaimDeliveriesResponse> ClaimDeliveries(
    sql::Connection& db, const wire::ClaimDeliveriesRequest& request);
absl::StatusOr<wire::SettleDeliveryResponse> SettleDelivery(
    sql::Connection& db, const wire::SettleDeliveryRequest& request);

}  // namespace steadyhand::recorder
