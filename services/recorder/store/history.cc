#include "services/recorder/store/history.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/page_token.h"

namespace steadyhand::recorder {
namespace {

constexpr char kReadSession[] = R"sql(
  SELECT summary, spec FROM sessions JOIN session_specs ON session_id = id
  WHERE tenant = $1 AND name = $2)sql";

// Pages are measured by the stored lengths, so what does not fit is never fetched. A page has at
// least one item.
constexpr char kListSessions[] = R"sql(
  WITH candidates AS (
    SELECT id, create_time, name, summary FROM sessions
    WHERE tenant = $1 AND {scope} AND (create_time, name) < ($2, $3)
      AND (cardinality($4::text[]) = 0 OR traits @> $4)
      AND (cardinality($7::text[]) = 0 OR state = ANY ($7))
      AND ($8::bytea = '' OR (SELECT creator FROM session_specs WHERE session_id = id) = $8)
    ORDER BY create_time DESC, name DESC LIMIT $5::bigint + 1
  ), measured AS (
    SELECT create_time, name, summary, spec, count(*) OVER () AS found,
      row_number() OVER page AS place, sum(length(summary) + length(spec)) OVER page AS bytes
    FROM candidates, LATERAL (SELECT spec FROM session_specs WHERE session_id = id LIMIT 1) AS specs
    WINDOW page AS (ORDER BY create_time DESC, name DESC)
  )
  SELECT summary, spec, found, (extract(epoch FROM create_time) * 1000000)::bigint AS micros
  FROM measured WHERE place = 1 OR place <= $5 AND bytes <= $6::bigint ORDER BY place)sql";

// One row without an event if the session has none after $3.
constexpr char kReadLog[] = R"sql(
  SELECT last_sequence, end_time IS NOT NULL AS ended, owner, encode(hash, 'hex') AS hash, body
  FROM sessions s LEFT JOIN LATERAL (
    SELECT sequence, hash, body, sum(length(body)) OVER (ORDER BY sequence) AS bytes
    FROM events WHERE session_id = s.id AND sequence > $3 ORDER BY sequence LIMIT $4
  ) AS page ON sequence - 1 = $3 OR bytes <= $5::bigint
  WHERE tenant = $1 AND name = $2 ORDER BY sequence)sql";

constexpr char kReadBlob[] = R"sql(
  SELECT size_bytes, media_type, encoding,
    substring(data FROM $3::bigint::integer + 1 FOR $4::bigint::integer) AS data
  FROM blobs WHERE tenant = $1 AND sha256 = $2)sql";

absl::StatusOr<v1::Session> ToSession(const sql::Row& row) {
  v1::Session session;
  RETURN_IF_ERROR(ParseStored(row.String("summary"), session));
  RETURN_IF_ERROR(ParseStored(row.String("spec"), *session.mutable_spec()));
  return session;
}

// Each scope is the condition of one index, so a look at the open sessions never walks the history.
const char* ListingOf(const v1::ListSessionsRequest& request) {
  static const std::string kAll =
      absl::StrReplaceAll(kListSessions, {{"{scope}", "create_time < 'infinity'"}});
  static const std::string kOpen =
      absl::StrReplaceAll(kListSessions, {{"{scope}", "end_time IS NULL"}});
  const bool only_open =
      !request.states().empty() && std::ranges::max(request.states()) <= v1::SESSION_STATE_WAITING;
  return (only_open ? kOpen : kAll).c_str();
}

absl::StatusOr<sql::Texts> StatesOf(const v1::ListSessionsRequest& request) {
  sql::Texts states;
  for (const int state : std::set<int>(request.states().begin(), request.states().end())) {
    if (state == v1::SESSION_STATE_UNSPECIFIED || !v1::SessionState_IsValid(state)) {
      return absl::InvalidArgumentError(absl::StrCat("states: ", state, " is no state"));
    }
    states.emplace_back(absl::StripPrefix(v1::SessionState_Name(state), "SESSION_STATE_"));
  }
  return states;
}

absl::StatusOr<wire::ReadLogResponse> ReadEvents(sql::Connection& db, const wire::SessionKey& key,
                                                 int64_t after_sequence, int limit) {
  RETURN_IF_ERROR(CheckKey(key));
  if (after_sequence < 0) return absl::InvalidArgumentError("after_sequence is negative");
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query(kReadLog, {key.tenant(), key.name(), after_sequence, limit, kMaxPageBytes}));
  if (rows.empty()) return SessionNotFound(key);
  wire::ReadLogResponse page;
  page.set_last_sequence(rows[0].Int("last_sequence"));
  page.set_ended(rows[0].Bool("ended"));
  page.set_owner(rows[0].String("owner"));
  if (rows[0].String("hash").empty()) return page;
  for (const sql::Row& row : rows) {
    v1::Event& event = *page.add_events();
    RETURN_IF_ERROR(ParseStored(row.String("body"), event));
    event.set_hash(row.String("hash"));
  }
  return page;
}

}  // namespace

absl::StatusOr<v1::Session> ReadSession(sql::Connection& db, const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckKey(key));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kReadSession, {key.tenant(), key.name()}));
  if (rows.empty()) return SessionNotFound(key);
  return ToSession(rows[0]);
}

absl::StatusOr<v1::ListSessionsResponse> ListSessions(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::ListSessionsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const sql::Texts traits = TraitsOf("", request.labels());
  ASSIGN_OR_RETURN(const sql::Texts states, StatesOf(request));
  const std::string query =
      DigestOf({"sessions", tenant, DigestOf(traits), DigestOf(states), request.creator()});
  PagePosition last;
  absl::Time before = absl::InfiniteFuture();
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(query, request.page_token()));
    before = absl::FromUnixMicros(last.number);
  }
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(ListingOf(request), {tenant, before, last.name, traits, size,
                                                 kMaxPageBytes, states, request.creator()}));
  v1::ListSessionsResponse response;
  for (const sql::Row& row : rows) {
    ASSIGN_OR_RETURN(*response.add_sessions(), ToSession(row));
  }
  if (!rows.empty() && rows[0].Int("found") > std::ssize(rows)) {
    response.set_next_page_token(
        MakePageToken(query, {rows.back().Int("micros"), response.sessions().rbegin()->name()}));
  }
  return response;
}

absl::StatusOr<wire::ReadLogResponse> ReadLog(sql::Connection& db,
                                              const wire::ReadLogRequest& request) {
  return ReadEvents(db, request.session(), request.after_sequence(), kMaxPageSize);
}

absl::StatusOr<v1::ListEventsResponse> ListEvents(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListEventsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::string query = DigestOf({"events", tenant, request.session()});
  PagePosition last;
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(query, request.page_token()));
  }
  ASSIGN_OR_RETURN(wire::ReadLogResponse page,
                   ReadEvents(db, MakeKey(tenant, request.session()), last.number, size));
  v1::ListEventsResponse response;
  last.number += page.events_size();
  if (last.number < page.last_sequence()) response.set_next_page_token(MakePageToken(query, last));
  response.mutable_events()->Swap(page.mutable_events());
  return response;
}

absl::StatusOr<wire::Blob> ReadBlob(sql::Connection& db, const wire::ReadBlobRequest& request,
                                    int64_t offset, int max_bytes) {
  RETURN_IF_ERROR(CheckTenant(request.tenant()));
  RETURN_IF_ERROR(CheckSha256(request.sha256()));
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(kReadBlob, {request.tenant(), request.sha256(), offset, max_bytes}));
  if (rows.empty()) {
    return WithReason(absl::NotFoundError("there is no blob " + request.sha256()),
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
