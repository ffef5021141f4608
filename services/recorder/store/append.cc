#include "services/recorder/store/append.h"

#include <algorithm>
#include <span>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/ending.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/new_event.h"

namespace steadyhand::recorder {
namespace {

// The head moves under a call only when a repeat of it, or a new claim, got there first.
constexpr int kTries = 3;

constexpr char kReadHead[] = R"sql(
  SELECT id, epoch, held, summary, last_hash, leased, lease_token,
    (SELECT string_agg(encode(hash, 'hex'), ' ' ORDER BY sequence) FROM events
     WHERE session_id = s.id AND sequence BETWEEN $3 AND $4) AS stored_hashes,
    (SELECT string_agg(named.sha256, ' ' ORDER BY named.sha256)
     FROM unnest($5::text[], $6::bigint[]) AS named (sha256, size_bytes)
     WHERE named.size_bytes IS DISTINCT FROM
       (SELECT size_bytes FROM blobs WHERE tenant = $1 AND sha256 = named.sha256)) AS missing_blobs
  FROM sessions s WHERE tenant = $1 AND name = $2)sql";

// Blobs go in by the order of their digests, so that sessions that share some cannot deadlock.
constexpr char kWrite[] = R"sql(
  WITH head AS (
    UPDATE sessions SET
      summary = $4, state = $5, failure_reason = nullif($6, ''),
      start_time = nullif($7::timestamptz, 'infinity'),
      end_time = nullif($8::timestamptz, 'infinity'),
      steps = $9, tokens = $10, cost_micros = $11, last_sequence = $12, last_hash = $13,
      min_reader_version = greatest(min_reader_version, $14),
      leased = $15, lease_token = $16, admitted = (admitted OR $15) AND $8 = 'infinity',
      due_time = CASE WHEN $17 OR due_time = '-infinity' THEN '-infinity'
                      WHEN $7 < 'infinity' THEN $30 ELSE due_time END
    WHERE id = $1 AND epoch = $2 AND held AND last_sequence = $3
    RETURNING id, tenant, name
  ), new_events AS (
    INSERT INTO events (session_id, sequence, time, step, kind, hash, body)
    SELECT id, $3 + place, time, step, kind, decode(hash, 'hex'), body
    FROM head, unnest($18::timestamptz[], $19::bigint[], $20::text[], $21::text[], $22::bytea[])
      WITH ORDINALITY AS e (time, step, kind, hash, body, place)
  ), new_blobs AS (
    INSERT INTO blobs (tenant, sha256, size_bytes, media_type, data)
    SELECT tenant, sha256, length(data), media_type, data
    FROM head, unnest($23::text[], $24::bytea[], $25::bytea[]) AS b (sha256, media_type, data)
    ON CONFLICT DO NOTHING
  ), new_references AS (
    INSERT INTO blob_references AS old (session_id, tenant, sha256, image)
    SELECT id, tenant, sha256, sha256 = ANY ($31::text[]) FROM head, unnest($26::text[]) AS sha256
    ON CONFLICT (session_id, sha256) DO UPDATE SET image = false
      WHERE old.image AND NOT excluded.image
  ), consumed AS (
    DELETE FROM inbox WHERE session_id = (SELECT id FROM head) AND id = ANY ($27::bigint[])
  ), spent AS (
    INSERT INTO spending (tenant, day, part, cost_micros)
    SELECT tenant, (now() AT TIME ZONE 'UTC')::date, id % 16, $29 FROM head WHERE $29::bigint > 0
    ON CONFLICT (tenant, day, part) DO UPDATE SET cost_micros = spending.cost_micros + $29
  ), announced AS (
    INSERT INTO deliveries (session_id, sequence, url)
    SELECT id, $3 + place, url FROM head JOIN webhooks ON session_id = id, unnest(urls) AS url,
      unnest($20::text[]) WITH ORDINALITY AS e (kind, place)
    WHERE kind IN ('wait_started', 'session_ended') RETURNING true
  )
  SELECT notice('log', name, tenant), CASE WHEN $28 THEN notice('queue') END,
    CASE WHEN EXISTS (SELECT FROM announced) THEN notice('deliveries') END FROM head)sql";

// A request that is sound in itself.
struct Batch {
  std::vector<NewEvent> events;
  // Every blob that is named or sent.
  sql::Texts digests;
  std::vector<int64_t> sizes;
  sql::Texts images;
  std::map<std::string, const wire::Blob*> sent;
};

// A session's row, and what the events that are folded into it have done.
struct Head {
  int64_t id = 0;
  int64_t stored_sequence = 0;
  int64_t stored_cost_micros = 0;
  v1::Session summary;
  std::string hash;
  bool leased = false;
  std::string lease_token;
  int min_reader_version = 0;
  bool cancel_requested = false;
  bool queue_changed = false;
  // For a session that has started: when it needs a planner even without a desktop on offer.
  absl::Time due_time = absl::InfiniteFuture();
};

struct EventColumns {
  std::vector<absl::Time> times;
  std::vector<int64_t> steps;
  sql::Texts kinds;
  sql::Texts hashes;
  sql::Byteas bodies;
};

struct BlobColumns {
  sql::Texts digests;
  sql::Byteas media_types;
  sql::Byteas data;
};

absl::Status Mismatch(const v1::Event& event, absl::string_view problem) {
  return WithReason(absl::FailedPreconditionError(
                        absl::StrCat(event.session(), ": event ", event.sequence(), " ", problem)),
                    reasons::kLogMismatch);
}

absl::StatusOr<Batch> ParseBatch(const wire::AppendRequest& request) {
  const wire::Claim& claim = request.claim();
  RETURN_IF_ERROR(CheckKey(claim.session()));
  Batch batch;
  NamedBlobs named;
  for (const std::string& bytes : request.events()) {
    ASSIGN_OR_RETURN(NewEvent next, NewEvent::Parse(bytes));
    if (next.event.session() != claim.session().name() || next.event.epoch() != claim.epoch()) {
      return absl::InvalidArgumentError(absl::StrCat("event ", next.event.sequence(),
                                                     " is not of the claim's session and epoch"));
    }
    RETURN_IF_ERROR(CollectBlobRefs(next.event, named));
    batch.events.push_back(std::move(next));
  }
  for (const wire::Blob& blob : request.blobs()) {
    RETURN_IF_ERROR(CollectBlobRefs(blob.ref(), named));
    if (blob.ref().size_bytes() != std::ssize(blob.data()) ||
        blob.ref().sha256() != Sha256Hex(blob.data())) {
      return absl::InvalidArgumentError("the bytes of blob " + blob.ref().sha256() +
                                        " do not have its digest and size");
    }
    batch.sent[blob.ref().sha256()] = &blob;
  }
  for (const auto& [digest, blob] : named) {
    batch.digests.push_back(digest);
    batch.sizes.push_back(blob.size_bytes);
    if (blob.image) batch.images.push_back(digest);
  }
  return batch;
}

// Fails unless the claim stands.
absl::StatusOr<sql::Row> ReadHead(sql::Connection& db, const wire::Claim& claim,
                                  const Batch& batch) {
  const wire::SessionKey& key = claim.session();
  const int64_t first = batch.events.empty() ? 1 : batch.events.front().event.sequence();
  const int64_t last = batch.events.empty() ? 0 : batch.events.back().event.sequence();
  ASSIGN_OR_RETURN(sql::Rows rows, db.Query(kReadHead, {key.tenant(), key.name(), first, last,
                                                        batch.digests, batch.sizes}));
  if (rows.empty()) return SessionNotFound(key);
  if (rows[0].Int("epoch") != claim.epoch() || !rows[0].Bool("held")) {
    return WithReason(absl::AbortedError(absl::StrCat(
                          key.name(), ": the claim of epoch ", claim.epoch(),
                          " was lost or yielded; the stored epoch is ", rows[0].Int("epoch"))),
                      reasons::kStaleEpoch);
  }
  return std::move(rows[0]);
}

// The events after those that an earlier try has stored.
absl::StatusOr<std::span<const NewEvent>> SkipStored(std::span<const NewEvent> events,
                                                     const std::string& stored_hashes) {
  for (const absl::string_view hash : absl::StrSplit(stored_hashes, ' ', absl::SkipEmpty())) {
    if (events.empty()) break;
    if (events.front().hash != hash) {
      return Mismatch(events.front().event, "differs from the stored one");
    }
    events = events.subspan(1);
  }
  return events;
}

absl::Status Fold(const NewEvent& next, const std::string& lease_token, Head& head) {
  const v1::Event& event = next.event;
  if (HasEnded(head.summary)) return Mismatch(event, "comes after the session's end");
  if (event.sequence() != head.summary.last_sequence() + 1) {
    return Mismatch(event, absl::StrCat("does not follow event ", head.summary.last_sequence()));
  }
  if (event.previous_hash() != head.hash) {
    return Mismatch(event, "does not hold the hash of the event before");
  }
  Apply(head.summary, event);
  head.hash = next.hash;
  head.min_reader_version = std::max(head.min_reader_version, event.min_reader_version());
  head.cancel_requested |= event.has_cancel_requested();
  head.queue_changed |= event.has_desktop_leased() || event.has_session_ended();
  if (event.has_desktop_leased() || event.has_desktop_lost() || event.has_session_ended()) {
    head.leased = event.has_desktop_leased();
    head.lease_token = head.leased ? lease_token : "";
  }
  return absl::OkStatus();
}

EventColumns ToColumns(std::span<const NewEvent> events) {
  EventColumns columns;
  for (const NewEvent& next : events) {
    columns.times.push_back(FromProto(next.event.time()));
    columns.steps.push_back(next.event.step());
    columns.kinds.push_back(next.kind);
    columns.hashes.push_back(next.hash);
    columns.bodies.push_back(next.bytes);
  }
  return columns;
}

// Only the blobs that the database lacks travel to it.
absl::StatusOr<BlobColumns> SupplyBlobs(const Batch& batch, const std::string& missing) {
  BlobColumns columns;
  for (const absl::string_view digest : absl::StrSplit(missing, ' ', absl::SkipEmpty())) {
    const auto sent = batch.sent.find(std::string(digest));
    if (sent == batch.sent.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "an event names blob ", digest, ", which is neither sent nor stored with that size"));
    }
    columns.digests.push_back(sent->first);
    columns.media_types.emplace_back(sent->second->ref().media_type());
    columns.data.emplace_back(sent->second->data());
  }
  return columns;
}

// Returns false, with nothing written, if the head has moved.
absl::StatusOr<bool> Write(sql::Connection& db, const wire::AppendRequest& request,
                           const Batch& batch, const Head& head, const EventColumns& events,
                           const BlobColumns& blobs) {
  const v1::Session& session = head.summary;
  const v1::Usage& usage = session.usage();
  const std::vector<int64_t> consumed(request.consumed_messages().begin(),
                                      request.consumed_messages().end());
  // clang-format off
  ASSIGN_OR_RETURN(const sql::Rows written, db.Query(kWrite, {
      /* 1 */ head.id, request.claim().epoch(), head.stored_sequence, session.SerializeAsString(),
      /* 5 */ EnumText(session.state()),
      /* 6 */ EnumText(session.result().failure_reason()),
      /* 7 */ session.has_start_time() ? FromProto(session.start_time()) : absl::InfiniteFuture(),
      /* 8 */ HasEnded(session) ? FromProto(session.end_time()) : absl::InfiniteFuture(),
      /* 9 */ session.steps(),
      /* 10 */ usage.input_tokens() + usage.output_tokens() + usage.cache_read_tokens() +
               usage.cache_write_tokens(),
      /* 11 */ usage.cost_micros(), session.last_sequence(), head.hash, head.min_reader_version,
      /* 15 */ head.leased, head.lease_token, head.cancel_requested,
      /* 18 */ events.times, events.steps, events.kinds, events.hashes, events.bodies,
      /* 23 */ blobs.digests, blobs.media_types, blobs.data, batch.digests,
      /* 27 */ consumed, head.queue_changed, usage.cost_micros() - head.stored_cost_micros,
      /* 30 */ head.due_time, batch.images}));
  // clang-format on
  return !written.empty();
}

// Returns false if the head moved meanwhile.
absl::StatusOr<bool> TryAppend(sql::Connection& db, const evidence::SigningKey& key,
                               const wire::AppendRequest& request, const Batch& batch) {
  ASSIGN_OR_RETURN(const sql::Row row, ReadHead(db, request.claim(), batch));
  Head head{.id = row.Int("id"),
            .hash = row.String("last_hash"),
            .leased = row.Bool("leased"),
            .lease_token = row.String("lease_token")};
  RETURN_IF_ERROR(ParseStored(row.String("summary"), head.summary));
  head.stored_sequence = head.summary.last_sequence();
  head.stored_cost_micros = head.summary.usage().cost_micros();
  ASSIGN_OR_RETURN(const auto fresh, SkipStored(batch.events, row.String("stored_hashes")));
  if (fresh.empty() && (request.consumed_messages().empty() || HasEnded(head.summary))) return true;
  for (const NewEvent& next : fresh) RETURN_IF_ERROR(Fold(next, request.lease_token(), head));
  ASSIGN_OR_RETURN(const BlobColumns blobs, SupplyBlobs(batch, row.String("missing_blobs")));
  const EventColumns events = ToColumns(fresh);
  if (head.summary.has_start_time() && !head.leased && !HasEnded(head.summary)) {
    ASSIGN_OR_RETURN(const v1::Session whole, ReadSession(db, request.claim().session()));
    const v1::Limits& limits = whole.spec().limits();
    if (limits.has_max_lifetime())
      head.due_time = FromProto(head.summary.start_time()) + FromProto(limits.max_lifetime());
  }
  if (!HasEnded(head.summary)) return Write(db, request, batch, head, events, blobs);

  bool written = false;
  RETURN_IF_ERROR(db.Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(Acquire(db, Lock::kTenant, request.claim().session().tenant()));
    ASSIGN_OR_RETURN(written, Write(db, request, batch, head, events, blobs));
    if (!written) return absl::OkStatus();
    return CloseSession(db, key, request.claim().session(), head.hash);
  }));
  return written;
}

}  // namespace

absl::StatusOr<wire::AppendResponse> Append(sql::Connection& db, const evidence::SigningKey& key,
                                            const wire::AppendRequest& request) {
  ASSIGN_OR_RETURN(const Batch batch, ParseBatch(request));
  for (int tried = 0; tried < kTries; ++tried) {
    ASSIGN_OR_RETURN(const bool done, TryAppend(db, key, request, batch));
    if (done) return wire::AppendResponse();
  }
  return absl::UnavailableError(request.claim().session().name() + ": the log keeps moving");
}

}  // namespace steadyhand::recorder
