#include "services/recorder/store/deliveries.h"

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr char kKeepWebhooks[] = R"sql(
  INSERT INTO webhooks (session_id, urls)
  SELECT id, $3 FROM sessions WHERE tenant = $1 AND name = $2)sql";

constexpr char kClaimDeliveries[] = R"sql(
  WITH claimed AS (
    UPDATE deliveries SET attempts = attempts + 1, due_time = now() + $2::interval
    WHERE id = ANY (ARRAY(SELECT id FROM deliveries WHERE due_time <= now()
                          ORDER BY due_time LIMIT $1::bigint FOR UPDATE SKIP LOCKED))
    RETURNING id, session_id, sequence, url, attempts
  )
  SELECT claimed.id, url, attempts, tenant, name, encode(hash, 'hex') AS hash, body
  FROM claimed JOIN sessions ON sessions.id = session_id JOIN events USING (session_id, sequence)
  ORDER BY claimed.id)sql";

}  // namespace

absl::Status KeepWebhooks(sql::Connection& db, const std::string& tenant,
                          const v1::Session& session) {
  sql::Byteas urls;
  for (const v1::Webhook& webhook : session.spec().webhooks()) urls.emplace_back(webhook.url());
  if (urls.empty()) return absl::OkStatus();
  return db.Execute(kKeepWebhooks, {tenant, session.name(), urls});
}

absl::StatusOr<wire::ClaimDeliveriesResponse> ClaimDeliveries(
    sql::Connection& db, const wire::ClaimDeliveriesRequest& request) {
  const absl::Duration duration = FromProto(request.duration());
  if (request.limit() < 1 || duration <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("claiming deliveries takes a limit and a duration above 0");
  }
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kClaimDeliveries, {request.limit(), duration}));
  wire::ClaimDeliveriesResponse response;
  for (const sql::Row& row : rows) {
    wire::Delivery& delivery = *response.add_deliveries();
    delivery.set_id(row.Int("id"));
    *delivery.mutable_session() = MakeKey(row.String("tenant"), row.String("name"));
    delivery.set_url(row.String("url"));
    delivery.set_attempt(static_cast<int32_t>(row.Int("attempts")));
    RETURN_IF_ERROR(ParseStored(row.String("body"), *delivery.mutable_event()));
    delivery.mutable_event()->set_hash(row.String("hash"));
  }
  return response;
}

absl::StatusOr<wire::SettleDeliveryResponse> SettleDelivery(
    sql::Connection& db, const wire::SettleDeliveryRequest& request) {
  RETURN_IF_ERROR(
      request.has_retry_delay()
          ? db.Execute("UPDATE deliveries SET due_time = now() + $2::interval WHERE id = $1",
                       {request.id(), FromProto(request.retry_delay())})
          : db.Execute("DELETE FROM deliveries WHERE id = $1", {request.id()}));
  return wire::SettleDeliveryResponse();
}

}  // namespace steadyhand::recorder
