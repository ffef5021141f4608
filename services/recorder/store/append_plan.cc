#include "services/recorder/store/append_plan.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

// One row for each append, in their order. Without a session, its id is NULL.
constexpr char kReadHeads[] = R"sql(
  WITH missing AS MATERIALIZED (
    SELECT place, string_agg(sha256, ' ') AS missing_blobs
    FROM unnest($5::bigint[], $6::text[], $7::bigint[]) AS named (place, sha256, size_bytes)
    WHERE size_bytes IS DISTINCT FROM (
      SELECT size_bytes FROM blobs
      WHERE tenant = ($1::text[])[named.place] AND sha256 = named.sha256)
    GROUP BY place
  )
  SELECT head.*, missing_blobs
  FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[])
    WITH ORDINALITY AS given (tenant, name, first, last, place)
  LEFT JOIN LATERAL (
    SELECT id, epoch, held, summary, last_hash, leased, lease_token,
      CASE WHEN last_sequence >= given.first THEN (
        SELECT string_agg(encode(hash, 'hex'), ' ' ORDER BY sequence) FROM events
        WHERE session_id = s.id AND sequence BETWEEN given.first AND given.last)
      END AS stored_hashes
    FROM sessions s WHERE tenant = given.tenant AND name = given.name OFFSET 0) AS head ON true
  LEFT JOIN missing USING (place) ORDER BY place)sql";

absl::StatusOr<sql::Rows> ReadHeads(sql::Connection& db, std::span<const ParsedAppend> appends) {
  sql::Texts tenants, names, digests;
  std::vector<int64_t> firsts, lasts, places, sizes;
  for (const ParsedAppend& append : appends) {
    tenants.push_back(append.request->claim().session().tenant());
    names.push_back(append.request->claim().session().name());
    firsts.push_back(append.events.empty() ? 1 : append.events.front().event.sequence());
    lasts.push_back(append.events.empty() ? 0 : append.events.back().event.sequence());
    for (const auto& [digest, blob] : append.named) {
      places.push_back(std::ssize(names));
      digests.push_back(digest);
      sizes.push_back(blob.size_bytes);
    }
  }
  return db.Query(kReadHeads, {tenants, names, firsts, lasts, places, digests, sizes});
}

absl::Status CheckClaim(const wire::Claim& claim, const sql::Row& head) {
  if (head.String("id").empty()) return SessionNotFound(claim.session());
  if (head.Int("epoch") == claim.epoch() && head.Bool("held")) return absl::OkStatus();
  return WithReason(absl::AbortedError(absl::StrCat(
                        claim.session().name(), ": the claim of epoch ", claim.epoch(),
                        " was lost or yielded; the stored epoch is ", head.Int("epoch"))),
                    reasons::kStaleEpoch);
}

absl::Status Mismatch(const v1::Event& event, absl::string_view problem) {
  return WithReason(absl::FailedPreconditionError(
                        absl::StrCat(event.session(), ": event ", event.sequence(), " ", problem)),
                    reasons::kLogMismatch);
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

absl::Status FoldEvent(const NewEvent& next, const std::string& lease_token, AppendPlan& plan) {
  const v1::Event& event = next.event;
  if (HasEnded(plan.summary)) return Mismatch(event, "comes after the session's end");
  if (event.sequence() != plan.summary.last_sequence() + 1) {
    return Mismatch(event, absl::StrCat("does not follow event ", plan.summary.last_sequence()));
  }
  if (event.previous_hash() != plan.hash) {
    return Mismatch(event, "does not hold the hash of the event before");
  }
  Apply(plan.summary, event);
  plan.hash = next.hash;
  plan.min_reader_version = std::max(plan.min_reader_version, event.min_reader_version());
  if (event.has_cancel_requested()) plan.due_time = absl::InfinitePast();
  plan.queue_changed |= event.has_desktop_leased() || event.has_session_ended();
  if (event.has_desktop_leased() || event.has_desktop_lost() || event.has_session_ended()) {
    plan.leased = event.has_desktop_leased();
    plan.lease_token = plan.leased ? lease_token : "";
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<const wire::Blob*>> SupplyBlobs(const ParsedAppend& append,
                                                           const std::string& missing) {
  std::vector<const wire::Blob*> blobs;
  for (const absl::string_view digest : absl::StrSplit(missing, ' ', absl::SkipEmpty())) {
    const auto sent = append.sent.find(std::string(digest));
    if (sent == append.sent.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "an event names blob ", digest, ", which is neither sent nor stored with that size"));
    }
    blobs.push_back(sent->second);
  }
  return blobs;
}

absl::StatusOr<AppendPlan> PlanAppend(sql::Connection& db, const ParsedAppend& append,
                                      const sql::Row& head) {
  const wire::AppendRequest& request = *append.request;
  RETURN_IF_ERROR(CheckClaim(request.claim(), head));
  AppendPlan plan{.append = &append,
                  .id = head.Int("id"),
                  .hash = head.String("last_hash"),
                  .leased = head.Bool("leased"),
                  .lease_token = head.String("lease_token")};
  const v1::Session& summary = plan.summary;
  RETURN_IF_ERROR(ParseStored(head.String("summary"), plan.summary));
  plan.stored_sequence = summary.last_sequence();
  const int64_t stored_cost_micros = summary.usage().cost_micros();
  ASSIGN_OR_RETURN(plan.events, SkipStored(append.events, head.String("stored_hashes")));
  plan.done = plan.events.empty() && (request.consumed_messages().empty() || HasEnded(summary));
  if (plan.done) return plan;
  for (const NewEvent& next : plan.events) {
    RETURN_IF_ERROR(FoldEvent(next, request.lease_token(), plan));
  }
  plan.added_cost_micros = summary.usage().cost_micros() - stored_cost_micros;
  ASSIGN_OR_RETURN(plan.blobs, SupplyBlobs(append, head.String("missing_blobs")));
  if (summary.has_start_time() && !plan.leased && !HasEnded(summary)) {
    ASSIGN_OR_RETURN(const v1::Session whole, ReadSession(db, request.claim().session()));
    const v1::Limits& limits = whole.spec().limits();
    if (limits.has_max_lifetime()) {
      plan.due_time = std::min(plan.due_time,
                               FromProto(summary.start_time()) + FromProto(limits.max_lifetime()));
    }
  }
  return plan;
}

}  // namespace

absl::StatusOr<ParsedAppend> ParseAppend(const wire::AppendRequest& request) {
  const wire::Claim& claim = request.claim();
  RETURN_IF_ERROR(CheckKey(claim.session()));
  ParsedAppend append{.request = &request};
  for (const std::string& bytes : request.events()) {
    ASSIGN_OR_RETURN(NewEvent next, NewEvent::Parse(bytes));
    if (next.event.session() != claim.session().name() || next.event.epoch() != claim.epoch()) {
      return absl::InvalidArgumentError(absl::StrCat("event ", next.event.sequence(),
                                                     " is not of the claim's session and epoch"));
    }
    RETURN_IF_ERROR(CollectBlobRefs(next.event, append.named));
    append.events.push_back(std::move(next));
  }
  for (const wire::Blob& blob : request.blobs()) {
    RETURN_IF_ERROR(CollectBlobRefs(blob.ref(), append.named));
    if (blob.ref().size_bytes() != std::ssize(blob.data()) ||
        blob.ref().sha256() != Sha256Hex(blob.data())) {
      return absl::InvalidArgumentError("the bytes of blob " + blob.ref().sha256() +
                                        " do not have its digest and size");
    }
    append.sent[blob.ref().sha256()] = &blob;
  }
  return append;
}

absl::StatusOr<std::vector<absl::StatusOr<AppendPlan>>> PlanAppends(
    sql::Connection& db, std::span<const ParsedAppend> appends) {
  ASSIGN_OR_RETURN(const sql::Rows heads, ReadHeads(db, appends));
  std::vector<absl::StatusOr<AppendPlan>> plans;
  plans.reserve(appends.size());
  for (size_t i = 0; i < appends.size(); ++i) {
    plans.push_back(PlanAppend(db, appends[i], heads.at(i)));
  }
  return plans;
}

}  // namespace steadyhand::recorder
