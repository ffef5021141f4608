#include "services/recorder/store/history.h"

#include <set>

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/page_token.h"

namespace steadyhand::recorder {
namespace {

constexpr char kReadSession[] = R"sql(
  SELECT summary || notes AS summary, spec FROM sessions JOIN session_specs ON session_id = id
  WHERE tenant = $1 AND name = $2)sql";

// One row without an event if the session has none after $3. Pages are measured by the stored
// lengths, so what does not fit is never fetched. A page has at least one event.
constexpr char kReadLog[] = R"sql(
  SELECT last_sequence, end_time IS NOT NULL AS ended, owner, encode(hash, 'hex') AS hash, body,
    found
  FROM sessions s LEFT JOIN LATERAL (
    SELECT *, count(*) OVER () AS found, row_number() OVER page AS place,
      sum(length(body)) OVER page AS bytes
    FROM (SELECT sequence, hash, body FROM events
          WHERE session_id = s.id AND sequence > $3
            AND (cardinality($6::text[]) = 0 OR kind = ANY ($6))
          ORDER BY sequence LIMIT $4::bigint + 1) AS candidates
    WINDOW page AS (ORDER BY sequence)
  ) AS page ON place = 1 OR place <= $4 AND bytes <= $5::bigint
  WHERE tenant = $1 AND name = $2 ORDER BY sequence)sql";

constexpr char kReadBlob[] = R"sql(
  SELECT size_bytes, media_type, encoding,
    substring(data FROM $3::bigint::integer + 1 FOR $4::bigint::integer) AS data
  FROM blobs WHERE tenant = $1 AND sha256 = $2)sql";

absl::StatusOr<sql::Texts> KindsOf(const v1::ListEventsRequest& request) {
  const auto& all = *v1::Event::descriptor()->FindOneofByName("kind");
  sql::Texts kinds;
  for (const std::string& kind : std::set(request.kinds().begin(), request.kinds().end())) {
    const auto* field = v1::Event::descriptor()->FindFieldByName(kind);
    if (field == nullptr || field->containing_oneof() != &all) {
      std::string known;
      for (int i = 0; i < all.field_count(); ++i)
        absl::StrAppend(&known, " ", all.field(i)->name());
      return absl::InvalidArgumentError(
          absl::StrCat("kinds: ", Quote(Abbreviate(kind, 80)), " is none of", known));
    }
    kinds.push_back(kind);
  }
  return kinds;
}

struct EventPage {
  wire::ReadLogResponse log;
  bool more = false;
};

absl::StatusOr<EventPage> ReadEvents(sql::Connection& db, const wire::SessionKey& key,
                                     int64_t after_sequence, int limit, const sql::Texts& kinds) {
  RETURN_IF_ERROR(CheckKey(key));
  if (after_sequence < 0) return absl::InvalidArgumentError("after_sequence is negative");
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query(kReadLog, {key.tenant(), key.name(), after_sequence, limit, kMaxPageBytes, kinds}));
  if (rows.empty()) return SessionNotFound(key);
  EventPage page{.more = rows[0].Int("found") > std::ssize(rows)};
  page.log.set_last_sequence(rows[0].Int("last_sequence"));
  page.log.set_ended(rows[0].Bool("ended"));
  page.log.set_owner(rows[0].String("owner"));
  if (rows[0].String("hash").empty()) return page;
  for (const sql::Row& row : rows) {
    v1::Event& event = *page.log.add_events();
    RETURN_IF_ERROR(ParseStored(row.String("body"), event));
    event.set_hash(row.String("hash"));
  }
  return page;
}

}  // namespace

absl::StatusOr<v1::Session> ToSession(const sql::Row& row) {
  v1::Session session;
  RETURN_IF_ERROR(ParseStored(row.String("summary"), session));
  RETURN_IF_ERROR(ParseStored(row.String("spec"), *session.mutable_spec()));
  return session;
}

absl::StatusOr<v1::Session> ReadSession(sql::Connection& db, const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckKey(key));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kReadSession, {key.tenant(), key.name()}));
  if (rows.empty()) return SessionNotFound(key);
  return ToSession(rows[0]);
}

absl::StatusOr<wire::ReadLogResponse> ReadLog(sql::Connection& db,
                                              const wire::ReadLogRequest& request) {
  ASSIGN_OR_RETURN(EventPage page,
                   ReadEvents(db, request.session(), request.after_sequence(), kMaxPageSize, {}));
  return std::move(page.log);
}

absl::StatusOr<v1::ListEventsResponse> ListEvents(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListEventsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const sql::Texts kinds, KindsOf(request));
  const std::string query = DigestOf({"events", tenant, request.session(), DigestOf(kinds)});
  PagePosition last;
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(query, request.page_token()));
  }
  ASSIGN_OR_RETURN(EventPage page,
                   ReadEvents(db, MakeKey(tenant, request.session()), last.number, size, kinds));
  v1::ListEventsResponse response;
  response.mutable_events()->Swap(page.log.mutable_events());
  if (page.more) {
    response.set_next_page_token(MakePageToken(query, {response.events().rbegin()->sequence()}));
  }
  return response;
}

absl::StatusOr<wire::Blob> ReadBlob(sql::Connection& db, const wire::ReadBlobRequest& request,
                                    int64_t offset, int max_bytes) {
  RETURN_IF_ERROR(CheckTenant(request.tenant()));
  RETURN_IF_ERROR(CheckSha256(request.sha256()));
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(kReadBlob, {request.tenant(), request.sha256(), offset, max_bytes}));
  if (rows.empty()) {
    return WithReason(absl::NotFoundError("there is no blob " + request.sha256() +
                                          ". It may have reached the end of its retention"),
                      reasons::kBlobNotFound);
  }
  if (rows[0].String("encoding") != "identity") {
    return absl::UnavailableError(absl::StrCat("blob ", request.sha256(), " has the encoding ",
                                               rows[0].String("encoding"),
                                               ", which needs a newer recorder"));
  }
  wire::Blob blob;
  blob.mutable_ref()->set_sha256(request.sha256());
  blob.mutable_ref()->set_size_bytes(rows[0].Int("size_bytes"));
  blob.mutable_ref()->set_media_type(rows[0].String("media_type"));
  blob.set_data(rows[0].String("data"));
  return blob;
}

}  // namespace steadyhand::recorder
