#include "services/recorder/custody/retention.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/requests.h"

namespace steadyhand::recorder {
namespace {

constexpr absl::Duration kLongestRetention = absl::Hours(24 * 36'525);

constexpr char kReadRetention[] = R"sql(
  SELECT (extract(epoch FROM images) * 1000000)::bigint AS images,
    (extract(epoch FROM events) * 1000000)::bigint AS events, legal_hold
  FROM retention WHERE tenant = $1)sql";

constexpr char kSetTimes[] = R"sql(
  INSERT INTO retention (tenant, images, events)
  VALUES ($1, nullif($2::interval, '0'), nullif($3::interval, '0'))
  ON CONFLICT (tenant) DO UPDATE SET images = excluded.images, events = excluded.events)sql";

constexpr char kHoldTenant[] = R"sql(
  INSERT INTO retention (tenant, legal_hold) VALUES ($1, $2)
  ON CONFLICT (tenant) DO UPDATE SET legal_hold = $2)sql";

absl::Status CheckTimes(const v1::SetRetentionRequest& request) {
  const auto out_of_range = [](const google::protobuf::Duration& time) {
    return FromProto(time) < absl::Seconds(1) || FromProto(time) > kLongestRetention;
  };
  if ((request.has_images() && out_of_range(request.images())) ||
      (request.has_events() && out_of_range(request.events()))) {
    return absl::InvalidArgumentError(
        "a retention is from 1 s to 100 years. Leave it out for no limit");
  }
  if (request.has_events() && FromProto(request.images()) > FromProto(request.events())) {
    return absl::InvalidArgumentError("images cannot be kept for longer than their events");
  }
  return absl::OkStatus();
}

absl::Status ChangeHold(sql::Connection& db, const Author& author,
                        const v1::SetLegalHoldRequest& request) {
  if (request.has_session()) {
    ASSIGN_OR_RETURN(StoredSession stored,
                     OpenSession(db, MakeKey(author.tenant, request.session())));
    stored.session.set_legal_hold(!request.release());
    return SaveSession(db, stored);
  }
  if (!request.whole_tenant()) {
    return absl::InvalidArgumentError("give a session, or set whole_tenant");
  }
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, author.tenant));
  return db.Execute(kHoldTenant, {author.tenant, !request.release()});
}

}  // namespace

absl::StatusOr<v1::Retention> ReadRetention(sql::Connection& db, const std::string& tenant) {
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kReadRetention, {tenant}));
  v1::Retention retention;
  if (rows.empty()) return retention;
  if (const int64_t micros = rows[0].Int("images"); micros > 0) {
    *retention.mutable_images() = ToProto(absl::Microseconds(micros));
  }
  if (const int64_t micros = rows[0].Int("events"); micros > 0) {
    *retention.mutable_events() = ToProto(absl::Microseconds(micros));
  }
  retention.set_legal_hold(rows[0].Bool("legal_hold"));
  return retention;
}

absl::StatusOr<v1::Retention> SetRetention(sql::Connection& db, const Author& author,
                                           const v1::SetRetentionRequest& request) {
  RETURN_IF_ERROR(CheckTimes(request));
  const auto set = [&](v1::RequestAnswer& answer) -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kTenant, author.tenant));
    RETURN_IF_ERROR(db.Execute(
        kSetTimes, {author.tenant, FromProto(request.images()), FromProto(request.events())}));
    ASSIGN_OR_RETURN(*answer.mutable_set_retention(), ReadRetention(db, author.tenant));
    v1::LedgerEntry entry;
    *entry.mutable_retention_changed() = answer.set_retention();
    return AddToLedger(db, author, entry).status();
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, set));
  return answer.set_retention();
}

absl::StatusOr<v1::SetLegalHoldResponse> SetLegalHold(sql::Connection& db, const Author& author,
                                                      const v1::SetLegalHoldRequest& request) {
  RETURN_IF_ERROR(CheckRemark("reason", request.reason()));
  const auto set = [&](v1::RequestAnswer& answer) -> absl::Status {
    answer.mutable_set_legal_hold();
    RETURN_IF_ERROR(ChangeHold(db, author, request));
    v1::LedgerEntry entry;
    entry.set_session(request.session());
    entry.mutable_legal_hold_changed()->set_held(!request.release());
    entry.mutable_legal_hold_changed()->set_reason(request.reason());
    return AddToLedger(db, author, entry).status();
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, set));
  return answer.set_legal_hold();
}

}  // namespace steadyhand::recorder
