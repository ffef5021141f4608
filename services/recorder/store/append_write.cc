#include "services/recorder/store/append_write.h"

#include <vector>

#include <absl/strings/str_replace.h>

#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

// Sessions are locked in the order of their ids, and blobs and spending in that of their keys, so
// that two of these cannot deadlock. No table is joined, so no plan can read more than its rows.
constexpr char kWriteAppends[] = R"sql(
  WITH head AS MATERIALIZED (
    SELECT given.*, tenant, name FROM unnest(
      $1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[], $5::text[], $6::text[],
      $7::timestamptz[], $8::timestamptz[], $9::bigint[], $10::bigint[], $11::bigint[],
      $12::bigint[], $13::text[], $14::bigint[], $15::boolean[], $16::bytea[], $17::timestamptz[],
      $18::bigint[], $19::boolean[]
    ) AS given (id, epoch, stored_sequence, summary, state, failure_reason,
                start_time, end_time, steps, tokens, cost_micros,
                last_sequence, last_hash, min_reader_version, leased, lease_token, due_time,
                added_cost_micros, queue_changed), LATERAL (
      SELECT tenant, name FROM sessions
      WHERE id = given.id AND epoch = given.epoch AND held AND last_sequence = given.stored_sequence
      FOR NO KEY UPDATE {if_locked}) AS standing
  ), moved AS (
    UPDATE sessions s SET (summary, state, failure_reason, start_time, end_time, steps, tokens,
      cost_micros, last_sequence, last_hash, min_reader_version, leased, lease_token, admitted,
      due_time) = (
      SELECT summary, state, nullif(failure_reason, ''), nullif(start_time, 'infinity'),
        nullif(end_time, 'infinity'), steps, tokens, cost_micros, last_sequence, last_hash,
        greatest(min_reader_version, s.min_reader_version), leased, lease_token,
        (s.admitted OR leased) AND end_time = 'infinity',
        CASE WHEN '-infinity' IN (due_time, s.due_time) THEN '-infinity'
             WHEN start_time < 'infinity' THEN due_time ELSE s.due_time END
      FROM head WHERE head.id = s.id)
    WHERE id = ANY (ARRAY(SELECT id FROM head))
  ), new_events AS (
    INSERT INTO events (session_id, sequence, time, step, kind, hash, body)
    SELECT id, sequence, time, step, kind, decode(hash, 'hex'), body
    FROM unnest($20::bigint[], $21::bigint[], $22::timestamptz[], $23::bigint[], $24::text[],
                $25::text[], $26::bytea[]) AS e (id, sequence, time, step, kind, hash, body)
    WHERE id IN (SELECT id FROM head)
    RETURNING session_id, sequence, kind
  ), new_blobs AS (
    INSERT INTO blobs (tenant, sha256, size_bytes, media_type, data)
    SELECT tenant, sha256, length(data), media_type, data
    FROM unnest($27::bigint[], $28::text[], $29::bytea[], $30::bytea[])
      AS b (id, sha256, media_type, data) JOIN head USING (id)
    ORDER BY tenant, sha256 COLLATE "C" ON CONFLICT DO NOTHING
  ), new_references AS (
    INSERT INTO blob_references AS old (session_id, tenant, sha256, image)
    SELECT id, tenant, sha256, image
    FROM unnest($31::bigint[], $32::text[], $33::boolean[]) AS r (id, sha256, image)
      JOIN head USING (id)
    ON CONFLICT (session_id, sha256) DO UPDATE SET image = false
      WHERE old.image AND NOT excluded.image
  ), consumed AS (
    DELETE FROM inbox WHERE cardinality($34::bigint[]) > 0
      AND session_id = ANY (ARRAY(SELECT id FROM head))
      AND (session_id, id) IN (SELECT * FROM unnest($34::bigint[], $35::bigint[]))
  ), spent AS (
    INSERT INTO spending AS old (tenant, day, part, cost_micros)
    SELECT tenant, (now() AT TIME ZONE 'UTC')::date, min(id) % 16, sum(added_cost_micros)
    FROM head WHERE added_cost_micros > 0 GROUP BY tenant ORDER BY tenant
    ON CONFLICT (tenant, day, part)
      DO UPDATE SET cost_micros = old.cost_micros + excluded.cost_micros
  ), announced AS (
    INSERT INTO deliveries (session_id, sequence, url)
    SELECT session_id, sequence, url
    FROM new_events e, unnest((SELECT urls FROM webhooks WHERE session_id = e.session_id)) AS url
    WHERE kind IN ('wait_started', 'session_ended') RETURNING true
  )
  SELECT id, notice('log', name, tenant), CASE WHEN queue_changed THEN notice('queue') END,
    CASE WHEN EXISTS (SELECT FROM announced) THEN notice('deliveries') END FROM head)sql";

using Numbers = std::vector<int64_t>;
using Times = std::vector<absl::Time>;

struct HeadColumns {
  void Add(const AppendPlan& plan) {
    const v1::Session& session = plan.summary;
    const v1::Usage& usage = session.usage();
    const absl::Time never = absl::InfiniteFuture();
    ids.push_back(plan.id);
    epochs.push_back(plan.append->request->claim().epoch());
    stored_sequences.push_back(plan.stored_sequence);
    summaries.push_back(session.SerializeAsString());
    states.push_back(EnumText(session.state()));
    failure_reasons.push_back(EnumText(session.result().failure_reason()));
    start_times.push_back(session.has_start_time() ? FromProto(session.start_time()) : never);
    end_times.push_back(HasEnded(session) ? FromProto(session.end_time()) : never);
    steps.push_back(session.steps());
    tokens.push_back(usage.input_tokens() + usage.output_tokens() + usage.cache_read_tokens() +
                     usage.cache_write_tokens());
    costs.push_back(usage.cost_micros());
    last_sequences.push_back(session.last_sequence());
    hashes.push_back(plan.hash);
    reader_versions.push_back(plan.min_reader_version);
    leased.push_back(plan.leased);
    lease_tokens.emplace_back(plan.lease_token);
    due_times.push_back(plan.due_time);
    added_costs.push_back(plan.added_cost_micros);
    queue_changed.push_back(plan.queue_changed);
  }

  Numbers ids, epochs, stored_sequences, steps, tokens, costs, last_sequences, reader_versions,
      added_costs;
  std::vector<std::string> summaries;
  sql::Texts states, failure_reasons, hashes;
  sql::Byteas lease_tokens;
  Times start_times, end_times, due_times;
  std::vector<bool> leased, queue_changed;
};

struct EventColumns {
  void Add(const AppendPlan& plan) {
    for (const NewEvent& next : plan.events) {
      ids.push_back(plan.id);
      sequences.push_back(next.event.sequence());
      times.push_back(FromProto(next.event.time()));
      steps.push_back(next.event.step());
      kinds.push_back(next.kind);
      hashes.push_back(next.hash);
      bodies.push_back(next.bytes);
    }
  }

  Numbers ids, sequences, steps;
  Times times;
  sql::Texts kinds, hashes;
  sql::Byteas bodies;
};

struct BlobColumns {
  void Add(const AppendPlan& plan) {
    for (const wire::Blob* blob : plan.blobs) {
      ids.push_back(plan.id);
      digests.push_back(blob->ref().sha256());
      media_types.emplace_back(blob->ref().media_type());
      data.emplace_back(blob->data());
    }
  }

  Numbers ids;
  sql::Texts digests;
  sql::Byteas media_types, data;
};

struct ReferenceColumns {
  void Add(const AppendPlan& plan) {
    for (const auto& [digest, blob] : plan.append->named) {
      ids.push_back(plan.id);
      digests.push_back(digest);
      images.push_back(blob.image);
    }
  }

  Numbers ids;
  sql::Texts digests;
  std::vector<bool> images;
};

struct ConsumedColumns {
  void Add(const AppendPlan& plan) {
    for (const int64_t message : plan.append->request->consumed_messages()) {
      ids.push_back(plan.id);
      messages.push_back(message);
    }
  }

  Numbers ids, messages;
};

template <typename Columns>
Columns ColumnsOf(const PlansById& plans) {
  Columns columns;
  for (const auto& [id, plan] : plans) columns.Add(*plan);
  return columns;
}

}  // namespace

absl::StatusOr<std::set<int64_t>> WriteAppends(sql::Connection& db, const PlansById& plans,
                                               IfLocked if_locked) {
  static const std::string kWaiting = absl::StrReplaceAll(kWriteAppends, {{"{if_locked}", ""}});
  static const std::string kSkipping =
      absl::StrReplaceAll(kWriteAppends, {{"{if_locked}", "SKIP LOCKED"}});
  const auto heads = ColumnsOf<HeadColumns>(plans);
  const auto events = ColumnsOf<EventColumns>(plans);
  const auto blobs = ColumnsOf<BlobColumns>(plans);
  const auto references = ColumnsOf<ReferenceColumns>(plans);
  const auto consumed = ColumnsOf<ConsumedColumns>(plans);
  const sql::Byteas summaries{{heads.summaries.begin(), heads.summaries.end()}};
  const std::string& statement = if_locked == IfLocked::kWait ? kWaiting : kSkipping;
  // clang-format off
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(statement, {
      /* 1 */ heads.ids, heads.epochs, heads.stored_sequences, summaries, heads.states,
      /* 6 */ heads.failure_reasons, heads.start_times, heads.end_times, heads.steps, heads.tokens,
      /* 11 */ heads.costs, heads.last_sequences, heads.hashes, heads.reader_versions, heads.leased,
      /* 16 */ heads.lease_tokens, heads.due_times, heads.added_costs, heads.queue_changed,
      /* 20 */ events.ids, events.sequences, events.times, events.steps, events.kinds,
      /* 25 */ events.hashes, events.bodies,
      /* 27 */ blobs.ids, blobs.digests, blobs.media_types, blobs.data,
      /* 31 */ references.ids, references.digests, references.images,
      /* 34 */ consumed.ids, consumed.messages}));
  // clang-format on
  std::set<int64_t> written;
  for (const sql::Row& row : rows) written.insert(row.Int("id"));
  return written;
}

}  // namespace steadyhand::recorder
