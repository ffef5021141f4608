#include "services/recorder/store/ledger.h"

#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/locks.h"
#include "services/recorder/store/page_token.h"

namespace steadyhand::recorder {
namespace {

constexpr char kReadLedgerHead[] = R"sql(
  SELECT sequence, encode(hash, 'hex') AS hash, EXISTS (
    SELECT FROM ledger WHERE kind = 'signing_key_added' AND key_id = $2 AND tenant = $1) AS key_known
  FROM ledger WHERE tenant = $1 ORDER BY sequence DESC LIMIT 1)sql";

constexpr char kInsertEntry[] = R"sql(
  INSERT INTO ledger (tenant, sequence, time, kind, actor, session_name, key_id, hash, body,
                      signature)
  VALUES ($1, $2, $3, $4, $5, nullif($6, ''), $7, sha256($8), $8, $9))sql";

constexpr char kListEntries[] = R"sql(
  SELECT sequence, body, signature FROM ledger WHERE tenant = $1 AND sequence > $2
  ORDER BY sequence LIMIT $3)sql";

// In two steps, so that the rest of the tenant's ledger is never searched.
constexpr char kListEntriesOfSession[] = R"sql(
  SELECT sequence, body, signature FROM (
    SELECT tenant, sequence, body, signature FROM ledger WHERE session_name = $4 OFFSET 0) AS about
  WHERE tenant = $1 AND sequence > $2 ORDER BY sequence LIMIT $3)sql";

struct LedgerHead {
  int64_t sequence = 0;
  std::string hash;
};

absl::StatusOr<v1::SignedEntry> Extend(sql::Connection& db, const Author& author, LedgerHead& head,
                                       v1::LedgerEntry entry) {
  const absl::Time now = absl::Now();
  entry.set_tenant(author.tenant);
  entry.set_sequence(++head.sequence);
  *entry.mutable_time() = ToProto(now);
  entry.set_previous_hash(head.hash);
  entry.set_actor(author.name);
  entry.set_key_id(author.key.id());
  v1::SignedEntry stored;
  stored.set_body(entry.SerializeAsString());
  ASSIGN_OR_RETURN(*stored.mutable_signature(),
                   author.key.Sign(evidence::kLedgerPurpose, stored.body()));
  head.hash = Sha256Hex(stored.body());
  const std::string& kind =
      v1::LedgerEntry::descriptor()->FindFieldByNumber(entry.kind_case())->name();
  RETURN_IF_ERROR(db.Execute(
      kInsertEntry, {author.tenant, head.sequence, now, kind, ReportText(author.name),
                     entry.session(), author.key.id(), stored.body(), stored.signature()}));
  *stored.mutable_entry() = std::move(entry);
  return stored;
}

}  // namespace

absl::StatusOr<v1::SignedEntry> AddToLedger(sql::Connection& db, const Author& author,
                                            v1::LedgerEntry entry) {
  RETURN_IF_ERROR(Acquire(db, Lock::kTenant, author.tenant));
  ASSIGN_OR_RETURN(const sql::Rows rows,
                   db.Query(kReadLedgerHead, {author.tenant, author.key.id()}));
  LedgerHead head;
  if (!rows.empty()) head = {rows[0].Int("sequence"), rows[0].String("hash")};
  if (rows.empty() || !rows[0].Bool("key_known")) {
    v1::LedgerEntry news;
    news.mutable_signing_key_added()->set_public_key(author.key.PublicPem());
    RETURN_IF_ERROR(Extend(db, Author::Recorder(author.key, author.tenant), head, news).status());
  }
  return Extend(db, author, head, std::move(entry));
}

absl::StatusOr<v1::ListLedgerResponse> ListLedger(sql::Connection& db, const std::string& tenant,
                                                  const v1::ListLedgerRequest& request) {
  const std::string& session = request.session();
  if (!session.empty()) RETURN_IF_ERROR(CheckSessionName(session));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::string query = DigestOf({"ledger", tenant, session});
  PagePosition last;
  if (!request.page_token().empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(query, request.page_token()));
  }
  ASSIGN_OR_RETURN(sql::Rows rows,
                   session.empty()
                       ? db.Query(kListEntries, {tenant, last.number, size + 1})
                       : db.Query(kListEntriesOfSession, {tenant, last.number, size + 1, session}));
  v1::ListLedgerResponse response;
  if (std::ssize(rows) > size) {
    rows.pop_back();
    response.set_next_page_token(MakePageToken(query, {rows.back().Int("sequence")}));
  }
  for (const sql::Row& row : rows) {
    v1::SignedEntry& stored = *response.add_entries();
    stored.set_body(row.String("body"));
    stored.set_signature(row.String("signature"));
    // A damaged entry is passed on as it is, for a check to name it.
    if (!stored.mutable_entry()->ParseFromString(stored.body())) stored.clear_entry();
  }
  return response;
}

}  // namespace steadyhand::recorder
