#include "services/recorder/custody/purge.h"

#include "services/lib/base/status.h"
#include "services/recorder/store/locks.h"

namespace steadyhand::recorder {
namespace {

constexpr int kBlobsAtOnce = 32;
constexpr int kEventsAtOnce = 1000;

constexpr char kNextPurge[] = R"sql(
  SELECT session_id, only_images FROM purges ORDER BY session_id LIMIT 1 FOR UPDATE)sql";

constexpr char kDropReferences[] = R"sql(
  DELETE FROM blob_references WHERE session_id = $1 AND sha256 = ANY (ARRAY(
    SELECT sha256 FROM blob_references WHERE session_id = $1 AND (image OR NOT $2) LIMIT $3))
  RETURNING tenant, sha256)sql";

constexpr char kDropUploads[] = R"sql(
  DELETE FROM uploads WHERE (tenant, sha256) IN (
    SELECT tenant, sha256 FROM uploads WHERE expire_time <= now()
    ORDER BY expire_time LIMIT 4 FOR UPDATE SKIP LOCKED)
  RETURNING tenant, sha256)sql";

// Whoever is adding a reference holds a lock on its blob, and we give way. Whoever comes after us
// fails on the foreign key, tries again, finds the blob missing, and stores it anew.
constexpr char kLockUnusedBlobs[] = R"sql(
  SELECT true FROM unnest($1::text[], $2::text[]) AS named (tenant, sha256), LATERAL (
    SELECT FROM blobs b WHERE b.tenant = named.tenant AND b.sha256 = named.sha256
      AND NOT EXISTS (SELECT FROM blob_references WHERE tenant = b.tenant AND sha256 = b.sha256)
      AND NOT EXISTS (SELECT FROM uploads WHERE tenant = b.tenant AND sha256 = b.sha256)
      AND NOT EXISTS (SELECT FROM routine_blobs WHERE tenant = b.tenant AND sha256 = b.sha256)
    FOR UPDATE NOWAIT) AS unused)sql";

// It looks again, since a reference may have been committed just before the lock was taken.
constexpr char kDropUnusedBlobs[] = R"sql(
  DELETE FROM blobs WHERE ctid = ANY (ARRAY(
    SELECT unused.ctid FROM unnest($1::text[], $2::text[]) AS named (tenant, sha256), LATERAL (
      SELECT ctid FROM blobs b WHERE b.tenant = named.tenant AND b.sha256 = named.sha256
        AND NOT EXISTS (SELECT FROM blob_references WHERE tenant = b.tenant AND sha256 = b.sha256)
        AND NOT EXISTS (SELECT FROM uploads WHERE tenant = b.tenant AND sha256 = b.sha256)
        AND NOT EXISTS (SELECT FROM routine_blobs WHERE tenant = b.tenant AND sha256 = b.sha256)
      OFFSET 0) AS unused)))sql";

constexpr char kDropEvents[] = R"sql(
  DELETE FROM events WHERE session_id = $1
    AND sequence < (SELECT min(sequence) FROM events WHERE session_id = $1) + $2
  RETURNING true)sql";

absl::Status DropUnusedBlobs(sql::Connection& db, const sql::Rows& released) {
  if (released.empty()) return absl::OkStatus();
  sql::Texts tenants;
  sql::Texts digests;
  for (const sql::Row& row : released) {
    tenants.push_back(row.String("tenant"));
    digests.push_back(row.String("sha256"));
  }
  RETURN_IF_ERROR(db.Execute(kLockUnusedBlobs, {tenants, digests}));
  return db.Execute(kDropUnusedBlobs, {tenants, digests});
}

absl::Status PurgeBatch(sql::Connection& db, int64_t id, bool only_images) {
  ASSIGN_OR_RETURN(const sql::Rows references,
                   db.Query(kDropReferences, {id, only_images, kBlobsAtOnce}));
  RETURN_IF_ERROR(DropUnusedBlobs(db, references));
  if (references.size() == kBlobsAtOnce) return absl::OkStatus();
  if (!only_images) {
    ASSIGN_OR_RETURN(const sql::Rows events, db.Query(kDropEvents, {id, kEventsAtOnce}));
    if (!events.empty()) return absl::OkStatus();
  }
  RETURN_IF_ERROR(db.Execute("DELETE FROM purges WHERE session_id = $1", {id}));
  return only_images ? absl::OkStatus() : db.Execute("DELETE FROM sessions WHERE id = $1", {id});
}

// One recorder at a time: two that each let go of a blob would each see the other's reference, and
// the blob would stay for good.
absl::StatusOr<bool> Alone(sql::Connection& db, absl::FunctionRef<absl::StatusOr<bool>()> work) {
  bool found = false;
  RETURN_IF_ERROR(db.Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kPurge));
    ASSIGN_OR_RETURN(found, work());
    return absl::OkStatus();
  }));
  return found;
}

}  // namespace

absl::StatusOr<bool> PurgeSome(sql::Connection& db) {
  return Alone(db, [&]() -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const sql::Rows next, db.Query(kNextPurge));
    if (next.empty()) return false;
    RETURN_IF_ERROR(PurgeBatch(db, next[0].Int("session_id"), next[0].Bool("only_images")));
    return true;
  });
}

absl::StatusOr<bool> ExpireUploads(sql::Connection& db) {
  return Alone(db, [&]() -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const sql::Rows expired, db.Query(kDropUploads));
    RETURN_IF_ERROR(DropUnusedBlobs(db, expired));
    return !expired.empty();
  });
}

}  // namespace steadyhand::recorder
