#include "services/recorder/export/source.h"

#include <map>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/evidence/digest.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/summary.h"
#include "services/recorder/store/catalog.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr int kEventsInPage = 200;
constexpr int kBytesInPage = 256 << 10;
constexpr int kBlobPieceBytes = 3 << 17;
// A session with more blobs takes another pass over its events for each so many.
constexpr size_t kBlobsInPass = 2048;

// A page has at least one event.
constexpr char kReadStoredEvents[] = R"sql(
  SELECT sequence, body FROM (
    SELECT *, row_number() OVER page AS place, sum(length(body)) OVER page AS bytes
    FROM (SELECT sequence, body FROM events WHERE session_id = $1 AND sequence > $2
          ORDER BY sequence LIMIT $3) AS candidates
    WINDOW page AS (ORDER BY sequence)
  ) AS page WHERE place = 1 OR bytes <= $4::bigint ORDER BY sequence)sql";

constexpr char kMeasureBlobs[] = R"sql(
  SELECT named.sha256, size_bytes FROM unnest($2::text[]) AS named (sha256), LATERAL (
    SELECT length(data) AS size_bytes FROM blobs WHERE tenant = $1 AND sha256 = named.sha256
    OFFSET 0) AS stored
  ORDER BY named.sha256 COLLATE "C")sql";

struct BlobUse {
  bool picture = false;
  bool file = false;
};
using BlobUses = std::map<std::string, BlobUse>;

// Keeps the first `kBlobsInPass` digests that come after `after`.
absl::Status NoteBlobs(const v1::Event& event, const std::string& after, BlobUses& uses) {
  return ForEachBlobRef(event, [&](const v1::BlobRef& ref) {
    if (ref.sha256() <= after || !CheckSha256(ref.sha256()).ok()) return absl::OkStatus();
    BlobUse& use = uses[ref.sha256()];
    (IsImage(ref) ? use.picture : use.file) = true;
    if (uses.size() > kBlobsInPass) uses.erase(std::prev(uses.end()));
    return absl::OkStatus();
  });
}

}  // namespace

std::optional<v1::Event> ExportSource::Event::Parse() const {
  v1::Event event;
  if (!event.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return std::nullopt;
  event.set_hash(sha256);
  return event;
}

absl::StatusOr<ExportSource> ExportSource::Begin(sql::Database& database, const Author& author,
                                                 const std::string& session) {
  ExportSource source(database, MakeKey(author.tenant, session));
  const auto begin = [&](sql::Connection& db) -> absl::Status {
    ASSIGN_OR_RETURN(const StoredSession stored, OpenSession(db, source.key_));
    if (!HasEnded(stored.session)) {
      return WithReason(
          absl::FailedPreconditionError(session + " has not ended, so its log is not sealed yet"),
          reasons::kSessionNotEnded);
    }
    source.id_ = stored.id;
    source.images_expired_ = stored.session.images_expired();
    v1::LedgerEntry entry;
    entry.set_session(session);
    entry.mutable_session_exported();
    ASSIGN_OR_RETURN(source.export_entry_, AddToLedger(db, author, entry));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      database.Run([&](sql::Connection& db) { return db.Transact([&] { return begin(db); }); }));
  return source;
}

absl::StatusOr<sql::Rows> ExportSource::Query(
    const std::string& statement, std::initializer_list<sql::Parameter> parameters) const {
  return database_->Run([&](sql::Connection& db) { return db.Query(statement, parameters); });
}

absl::Status ExportSource::CheckKept() const {
  const absl::StatusOr<v1::Session> session = database_->Run(ReadSession, key_);
  if (absl::IsNotFound(session.status())) {
    return absl::AbortedError(key_.name() + " was deleted during its export");
  }
  RETURN_IF_ERROR(session.status());
  if (session->images_expired() == images_expired_) return absl::OkStatus();
  return absl::AbortedError("the images of " + key_.name() +
                            " expired during its export. Export it again, without them");
}

absl::Status ExportSource::Changed() const {
  RETURN_IF_ERROR(CheckKept());
  return absl::AbortedError("the record of " + key_.name() + " changed during its export");
}

absl::Status ExportSource::ForEachEvent(absl::FunctionRef<absl::Status(const Event&)> visit) {
  evidence::Digest log;
  for (int64_t after = 0;;) {
    ASSIGN_OR_RETURN(const sql::Rows page,
                     Query(kReadStoredEvents, {id_, after, kEventsInPage, kBytesInPage}));
    if (page.empty()) break;
    for (const sql::Row& row : page) {
      after = row.Int("sequence");
      const Event event{after, row.String("body"), Sha256Hex(row.String("body"))};
      log.Add(absl::StrCat(after, " ", event.sha256));
      RETURN_IF_ERROR(visit(event));
    }
  }
  // Or the report could be made to show other events than those that are verified.
  const std::string digest = log.Finish();
  if (log_digest_.empty()) log_digest_ = digest;
  return digest == log_digest_ ? CheckKept() : Changed();
}

absl::Status ExportSource::ForEachBlob(absl::FunctionRef<absl::Status(const Blob&)> visit) {
  for (std::string after;;) {
    BlobUses uses;
    RETURN_IF_ERROR(ForEachEvent([&](const Event& stored) {
      const std::optional<v1::Event> event = stored.Parse();
      return event ? NoteBlobs(*event, after, uses) : absl::OkStatus();
    }));
    sql::Texts wanted;
    for (const auto& [sha256, use] : uses) {
      if (use.file || !images_expired_) wanted.push_back(sha256);
    }
    ASSIGN_OR_RETURN(const sql::Rows found, Query(kMeasureBlobs, {key_.tenant(), wanted}));
    for (const sql::Row& row : found) {
      const std::string& sha256 = row.String("sha256");
      RETURN_IF_ERROR(visit({sha256, row.Int("size_bytes"), uses.at(sha256).picture}));
    }
    if (uses.size() < kBlobsInPass) return CheckKept();
    after = uses.rbegin()->first;
  }
}

absl::Status ExportSource::Read(const Blob& blob, ByteSink sink) const {
  wire::ReadBlobRequest read;
  read.set_tenant(key_.tenant());
  read.set_sha256(blob.sha256);
  for (int64_t offset = 0; offset < blob.size_bytes; offset += kBlobPieceBytes) {
    const absl::StatusOr<wire::Blob> piece =
        database_->Run(ReadBlob, read, offset, kBlobPieceBytes);
    if (!piece.ok()) return absl::IsNotFound(piece.status()) ? Changed() : piece.status();
    RETURN_IF_ERROR(sink(piece->data()));
  }
  return absl::OkStatus();
}

absl::Status ExportSource::ForEachEntry(
    absl::FunctionRef<absl::Status(const v1::SignedEntry&)> visit) const {
  v1::ListLedgerRequest request;
  request.set_session(key_.name());
  do {
    ASSIGN_OR_RETURN(const v1::ListLedgerResponse page,
                     database_->Run(ListLedger, key_.tenant(), request));
    for (const v1::SignedEntry& entry : page.entries()) {
      RETURN_IF_ERROR(visit(entry));
      if (entry.body() == export_entry_.body()) return absl::OkStatus();
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return Changed();
}

}  // namespace steadyhand::recorder
