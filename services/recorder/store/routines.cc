#include "services/recorder/store/routines.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/new_event.h"
#include "services/recorder/store/page_token.h"
#include "services/recorder/store/requests.h"

namespace steadyhand::recorder {
namespace {

constexpr char kNextVersion[] = R"sql(
  SELECT coalesce(max(version), 0) + 1 AS version FROM routines WHERE tenant = $1 AND name = $2)sql";

// The lock settles a race with the deletion of a blob, one way or the other.
constexpr char kStoreRoutine[] = R"sql(
  WITH routine AS (
    INSERT INTO routines (tenant, name, version, head, steps) VALUES ($1, $2, $3, $4, $5)
  )
  INSERT INTO routine_blobs (tenant, name, version, sha256)
  SELECT tenant, $2, $3, sha256 FROM blobs WHERE tenant = $1 AND sha256 = ANY ($6) FOR KEY SHARE
  RETURNING true)sql";

constexpr char kKeepRoutineFrames[] = R"sql(
  INSERT INTO blob_references (session_id, tenant, sha256, image)
  SELECT $1, $2, unnest($3::text[]), true ON CONFLICT DO NOTHING)sql";

constexpr char kGetRoutine[] = R"sql(
  SELECT head || steps AS body FROM routines
  WHERE tenant = $1 AND name = $2 AND $3::bigint IN (0, version) AND head IS NOT NULL
  ORDER BY version DESC LIMIT 1)sql";

// One of these follows "WITH found AS". Both go on after the name $3 and the version $4.
constexpr char kNewestOfEach[] = R"sql(
  SELECT DISTINCT ON (name) name, version, head FROM routines
  WHERE tenant = $1 AND $2::text = '' AND name > $3 AND $4::bigint >= 0 AND head IS NOT NULL
  ORDER BY name, version DESC LIMIT $5::bigint + 1)sql";
constexpr char kVersionsOfOne[] = R"sql(
  SELECT name, version, head FROM routines
  WHERE tenant = $1 AND name = $2 AND ($3::text = '' OR version < $4) AND head IS NOT NULL
  ORDER BY version DESC LIMIT $5::bigint + 1)sql";
constexpr char kPageOfRoutines[] = R"sql(
  SELECT head, found FROM (
    SELECT head, count(*) OVER () AS found, row_number() OVER page AS place,
      sum(length(head)) OVER page AS bytes
    FROM found WINDOW page AS (ORDER BY name, version DESC)) AS measured
  WHERE place = 1 OR place <= $5 AND bytes <= $6::bigint ORDER BY place)sql";

// As expired uploads, its blobs are deleted unless something else names them.
constexpr char kDeleteRoutine[] = R"sql(
  WITH released AS (
    DELETE FROM routine_blobs WHERE tenant = $1 AND name = $2 AND version = $3 RETURNING sha256
  ), expired AS (
    INSERT INTO uploads (tenant, sha256, expire_time) SELECT $1, sha256, now() FROM released
    ON CONFLICT (tenant, sha256) DO UPDATE SET expire_time = uploads.expire_time
  )
  UPDATE routines SET head = NULL, steps = NULL
  WHERE tenant = $1 AND name = $2 AND version = $3 AND head IS NOT NULL RETURNING true)sql";

absl::Status RoutineNotFound(const std::string& name, int version) {
  return WithReason(
      absl::NotFoundError(absl::StrCat("there is no routine ", name,
                                       version == 0 ? "" : absl::StrCat(" of version ", version))),
      reasons::kRoutineNotFound);
}

sql::Texts DigestsOf(const NamedBlobs& blobs) {
  sql::Texts digests;
  for (const auto& [digest, blob] : blobs) digests.push_back(digest);
  return digests;
}

}  // namespace

absl::StatusOr<v1::Routine> StoreRoutine(sql::Connection& db, const std::string& tenant,
                                         v1::Routine routine) {
  RETURN_IF_ERROR(CheckRoutineName(routine.name()));
  NamedBlobs blobs;
  RETURN_IF_ERROR(CollectBlobRefs(routine, blobs));
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, tenant));
  ASSIGN_OR_RETURN(const sql::Rows next, db.Query(kNextVersion, {tenant, routine.name()}));
  routine.set_version(static_cast<int>(next.at(0).Int("version")));
  v1::Routine steps;
  steps.mutable_steps()->Swap(routine.mutable_steps());
  ASSIGN_OR_RETURN(const sql::Rows kept,
                   db.Query(kStoreRoutine,
                            {tenant, routine.name(), routine.version(), routine.SerializeAsString(),
                             steps.SerializeAsString(), DigestsOf(blobs)}));
  if (kept.size() != blobs.size()) {
    return WithReason(absl::FailedPreconditionError(
                          "one of the routine's screenshots or files is not stored any more"),
                      reasons::kBlobNotFound);
  }
  v1::Routine stored;
  stored.set_name(routine.name());
  stored.set_version(routine.version());
  return stored;
}

absl::Status KeepRoutineFrames(sql::Connection& db, const std::string& tenant, int64_t session_id,
                               const v1::SessionCreated& created) {
  NamedBlobs blobs;
  for (const v1::RoutineStep& step : created.routine_steps()) {
    RETURN_IF_ERROR(CollectBlobRefs(step, blobs));
  }
  if (blobs.empty()) return absl::OkStatus();
  return db.Execute(kKeepRoutineFrames, {session_id, tenant, DigestsOf(blobs)});
}

absl::StatusOr<v1::Routine> GetRoutine(sql::Connection& db, const std::string& tenant,
                                       const v1::GetRoutineRequest& request) {
  RETURN_IF_ERROR(CheckRoutineName(request.name()));
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(kGetRoutine, {tenant, request.name(), request.version()}));
  if (rows.empty()) return RoutineNotFound(request.name(), request.version());
  v1::Routine routine;
  RETURN_IF_ERROR(ParseStored(rows[0].String("body"), routine));
  return routine;
}

absl::StatusOr<v1::ListRoutinesResponse> ListRoutines(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::ListRoutinesRequest& request) {
  const std::string& name = request.name();
  if (!name.empty()) RETURN_IF_ERROR(CheckRoutineName(name));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::string query = DigestOf({"routines", tenant, name});
  PagePosition last;
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(query, request.page_token()));
  }
  const std::string statement = absl::StrCat(
      "WITH found AS (", name.empty() ? kNewestOfEach : kVersionsOfOne, ")", kPageOfRoutines);
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(statement, {tenant, name, last.name, last.number,
                                                              size, kMaxPageBytes}));
  v1::ListRoutinesResponse response;
  for (const sql::Row& row : rows) {
    RETURN_IF_ERROR(ParseStored(row.String("head"), *response.add_routines()));
  }
  if (!rows.empty() && rows[0].Int("found") > std::ssize(rows)) {
    const v1::Routine& end = *response.routines().rbegin();
    response.set_next_page_token(MakePageToken(query, {end.version(), end.name()}));
  }
  return response;
}

absl::StatusOr<v1::DeleteRoutineResponse> DeleteRoutine(sql::Connection& db, const Author& author,
                                                        const v1::DeleteRoutineRequest& request) {
  RETURN_IF_ERROR(CheckRoutineName(request.name()));
  if (request.version() < 1) return absl::InvalidArgumentError("give the version to delete");
  const auto remove = [&](v1::RequestAnswer& answer) -> absl::Status {
    answer.mutable_delete_routine();
    ASSIGN_OR_RETURN(const sql::Rows deleted,
                     db.Query(kDeleteRoutine, {author.tenant, request.name(), request.version()}));
    return deleted.empty() ? RoutineNotFound(request.name(), request.version()) : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const auto answer, AnswerOnce(db, author.tenant, request, remove));
  return answer.delete_routine();
}

}  // namespace steadyhand::recorder
