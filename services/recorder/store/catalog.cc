#include "services/recorder/store/catalog.h"

#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/terms.h"

namespace steadyhand::recorder {
namespace {

constexpr char kOpenSession[] = R"sql(
  SELECT id, summary || notes AS summary, notes, spec
  FROM sessions JOIN session_specs ON session_id = id WHERE tenant = $1 AND name = $2)sql";

constexpr char kAddToCatalog[] = R"sql(
  INSERT INTO catalog (session_id, tenant, terms, creator, model, tasks, label_keys, label_values,
                       business_key, retry_of)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, nullif($9, ''), nullif($10, '')))sql";

constexpr char kSaveSession[] = R"sql(
  WITH noted AS (UPDATE sessions SET notes = $2 WHERE id = $1 AND notes <> $2)
  UPDATE catalog SET terms = $3,
    end_time = greatest(nullif($4::timestamptz, 'infinity'), nullif($12::timestamptz, 'infinity')),
    verification = nullif($5, ''), commit = nullif($6, ''),
    input_sent = CASE WHEN $4 < 'infinity' THEN $7::boolean END, failed_goal = nullif($8, ''),
    in_doubt = $9, resolution = nullif($10, ''), resolver = nullif($11, ''),
    resolve_time = nullif($12::timestamptz, 'infinity'), retried_by = nullif($13, ''),
    legal_hold = $14, images_expired = $15
  WHERE session_id = $1)sql";

// From the terms that the catalog has, if any, to those given. An empty block goes.
constexpr char kReindex[] = R"sql(
  WITH stored AS (SELECT unnest(terms) AS term FROM catalog WHERE session_id = $1),
  place AS (
    SELECT $1 / 1024 AS block, set_bit(0::bit(1024), ($1 % 1024)::integer, 1) AS member
  ), dropped AS (
    SELECT ARRAY(SELECT term FROM stored EXCEPT SELECT unnest($2::bigint[])) AS terms
  ), emptied AS (
    DELETE FROM session_index WHERE term = ANY ((SELECT terms FROM dropped)::bigint[])
      AND block = $1 / 1024 AND members = (SELECT member FROM place)
  ), cleared AS (
    UPDATE session_index SET members = members & ~(SELECT member FROM place)
    WHERE term = ANY ((SELECT terms FROM dropped)::bigint[])
      AND block = $1 / 1024 AND members <> (SELECT member FROM place)
  )
  INSERT INTO session_index AS old (term, block, earliest, latest, members)
  SELECT term, block, $3, $3, member
  FROM (SELECT unnest($2::bigint[]) EXCEPT SELECT term FROM stored) AS added (term), place
  ON CONFLICT (term, block) DO UPDATE SET members = old.members | excluded.members,
    earliest = least(old.earliest, $3), latest = greatest(old.latest, $3))sql";

absl::Status Reindex(sql::Connection& db, const StoredSession& stored, const Terms& terms) {
  return db.Execute(kReindex, {stored.id, terms, FromProto(stored.session.create_time())});
}

// A `Session` with only the fields that no event sets.
std::string NotesOf(const StoredSession& stored) {
  const v1::Session& session = stored.session;
  v1::Session notes = stored.notes;
  if (session.has_resolution()) *notes.mutable_resolution() = session.resolution();
  notes.set_retried_by(session.retried_by());
  notes.set_legal_hold(session.legal_hold());
  notes.set_images_expired(session.images_expired());
  return notes.SerializeAsString();
}

}  // namespace

absl::StatusOr<StoredSession> OpenSession(sql::Connection& db, const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckKey(key));
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, key.tenant()));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kOpenSession, {key.tenant(), key.name()}));
  if (rows.empty()) return SessionNotFound(key);
  StoredSession stored{.id = rows[0].Int("id"), .tenant = key.tenant()};
  ASSIGN_OR_RETURN(stored.session, ToSession(rows[0]));
  RETURN_IF_ERROR(ParseStored(rows[0].String("notes"), stored.notes));
  return stored;
}

absl::Status AddToCatalog(sql::Connection& db, const StoredSession& stored) {
  const v1::Session& session = stored.session;
  const v1::SessionSpec& spec = session.spec();
  const Terms terms = TermsOf(stored.tenant, session);
  sql::Texts tasks;
  for (const v1::Goal& goal : spec.goals()) tasks.push_back(ReportText(goal.task()));
  sql::Texts label_keys;
  sql::Texts label_values;
  for (const auto& [key, value] : spec.labels()) {
    label_keys.push_back(ReportText(key));
    label_values.push_back(ReportText(value));
  }
  RETURN_IF_ERROR(Reindex(db, stored, terms));
  return db.Execute(kAddToCatalog, {stored.id, stored.tenant, terms, ReportText(session.creator()),
                                    ReportText(spec.model().id()), tasks, label_keys, label_values,
                                    ReportText(spec.business_key()), session.retry_of()});
}

absl::Status SaveSession(sql::Connection& db, const StoredSession& stored) {
  const v1::Session& session = stored.session;
  const v1::SessionResult& result = session.result();
  const v1::Resolution& resolution = session.resolution();
  const Terms terms = TermsOf(stored.tenant, session);
  RETURN_IF_ERROR(Reindex(db, stored, terms));
  // clang-format off
  return db.Execute(kSaveSession, {
      /* 1 */ stored.id, NotesOf(stored), terms,
      /* 4 */ HasEnded(session) ? FromProto(session.end_time()) : absl::InfiniteFuture(),
      /* 5 */ EnumText(result.verification()), EnumText(result.commit()), result.input_sent(),
      /* 8 */ FailedGoal(session), IsInDoubt(session), EnumText(resolution.commit()),
      /* 11 */ ReportText(resolution.resolver()),
      /* 12 */ resolution.has_time() ? FromProto(resolution.time()) : absl::InfiniteFuture(),
      /* 13 */ session.retried_by(), session.legal_hold(), session.images_expired()});
  // clang-format on
}

absl::Status RemoveFromCatalog(sql::Connection& db, const StoredSession& stored) {
  RETURN_IF_ERROR(Reindex(db, stored, {}));
  return db.Execute("DELETE FROM catalog WHERE session_id = $1", {stored.id});
}

}  // namespace steadyhand::recorder
