#include "services/recorder/store/search.h"

#include <algorithm>
#include <set>

#include <google/protobuf/util/time_util.h>

#include "services/lib/base/big_endian.h"
#include "services/lib/base/status.h"
#include "services/lib/session/requests.h"
#include "services/lib/session/time.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "services/recorder/store/page_token.h"
#include "services/recorder/store/terms.h"

namespace steadyhand::recorder {
namespace {

constexpr int64_t kIdsInABlock = 1024;
// The first look covers this many blocks, and each further one eight times as many as the last.
constexpr int64_t kFirstBlocks = 32;
constexpr size_t kMostCandidatesAtOnce = 2048;
constexpr int kSelectionSize = 100;

// OFFSET keeps each subquery a lookup by index, whatever the statistics say.
constexpr char kIntersect[] = R"sql(
  SELECT block, varbit_send(bit_and(members)) AS members FROM (
    SELECT block, bit_or(members) AS members
    FROM unnest($1::bigint[], $2::bigint[]) AS wanted (term, clause), LATERAL (
      SELECT block, members FROM session_index
      WHERE term = wanted.term AND block BETWEEN $4 AND $5 AND latest >= $6 AND earliest < $7
      OFFSET 0) AS found
    GROUP BY block, clause) AS clauses
  GROUP BY block HAVING count(*) = $3 AND bit_and(members) <> 0::bit(1024)
  ORDER BY block DESC)sql";

constexpr char kConfirm[] = R"sql(
  SELECT string_agg(int8send(id), '' ORDER BY id DESC) AS ids FROM (
    SELECT id FROM unnest($1::bigint[]) WITH ORDINALITY AS candidate (id, place), LATERAL (
      SELECT tenant, create_time, state FROM sessions WHERE id = candidate.id OFFSET 0) AS s
    WHERE tenant = $2 AND create_time >= $3 AND create_time < $4
      AND (cardinality($5::text[]) = 0 OR state = ANY ($5))
    ORDER BY place LIMIT $6) AS confirmed)sql";

// Pages are measured by the stored lengths, so what does not fit is never fetched. A page has at
// least one item.
constexpr char kReadPage[] = R"sql(
  SELECT summary, spec FROM (
    SELECT place, summary, spec, sum(length(summary) + length(spec)) OVER (ORDER BY place) AS bytes
    FROM unnest($1::bigint[]) WITH ORDINALITY AS page (id, place), LATERAL (
      SELECT summary || notes AS summary, spec FROM sessions JOIN session_specs ON session_id = id
      WHERE id = page.id OFFSET 0) AS s) AS measured
  WHERE place = 1 OR bytes <= $2::bigint ORDER BY place)sql";

absl::StatusOr<absl::Time> BoundOf(const google::protobuf::Timestamp& time, const char* field) {
  using google::protobuf::util::TimeUtil;
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return absl::InvalidArgumentError(std::string(field) + " is out of range");
  }
  return FromProto(time);
}

class Search {
 public:
  Search(sql::Connection& db, const std::string& tenant, int limit)
      : db_(db), tenant_(tenant), limit_(limit) {}

  absl::Status Prepare(const v1::SessionFilter& filter) {
    ASSIGN_OR_RETURN(const std::vector<Terms> clauses, ClausesOf(tenant_, filter));
    for (const Terms& clause : clauses) {
      terms_.insert(terms_.end(), clause.begin(), clause.end());
      clause_numbers_.resize(terms_.size(), ++clauses_);
    }
    for (const int state : std::set<int>(filter.states().begin(), filter.states().end())) {
      states_.push_back(EnumText(static_cast<v1::SessionState>(state)));
    }
    if (filter.has_created_since()) {
      ASSIGN_OR_RETURN(since_, BoundOf(filter.created_since(), "filter.created_since"));
    }
    if (filter.has_created_before()) {
      ASSIGN_OR_RETURN(before_, BoundOf(filter.created_before(), "filter.created_before"));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<int64_t>> Run(int64_t before_id) {
    ASSIGN_OR_RETURN(const sql::Rows newest, db_.Query("SELECT max(id) AS id FROM sessions"));
    const int64_t highest = std::min(newest.at(0).Int("id"), before_id - 1);
    int64_t top = highest / kIdsInABlock;
    for (int64_t blocks = kFirstBlocks; top >= 0 && !IsFull(); top -= blocks, blocks *= 8) {
      ASSIGN_OR_RETURN(const sql::Rows rows,
                       db_.Query(kIntersect, {terms_, clause_numbers_, clauses_, top - blocks + 1,
                                              top, since_, before_}));
      for (const sql::Row& row : rows) {
        if (IsFull()) break;
        AddCandidates(row, highest);
        if (candidates_.size() >= Wanted()) RETURN_IF_ERROR(Confirm());
      }
      RETURN_IF_ERROR(Confirm());
    }
    return std::move(found_);
  }

 private:
  bool IsFull() const { return found_.size() >= limit_; }
  size_t Wanted() const { return std::min(limit_ - found_.size(), kMostCandidatesAtOnce); }

  void AddCandidates(const sql::Row& row, int64_t highest) {
    // Four bytes of length come first.
    const absl::string_view bits = absl::string_view(row.String("members")).substr(4);
    const int64_t first_id = row.Int("block") * kIdsInABlock;
    for (int64_t bit = std::min(kIdsInABlock - 1, highest - first_id); bit >= 0; --bit) {
      if ((bits[bit / 8] & (0x80 >> bit % 8)) != 0) candidates_.push_back(first_id + bit);
    }
  }

  absl::Status Confirm() {
    if (candidates_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const sql::Rows rows,
                     db_.Query(kConfirm, {std::exchange(candidates_, {}), tenant_, since_, before_,
                                          states_, limit_ - found_.size()}));
    const absl::string_view ids = rows.at(0).String("ids");
    for (size_t at = 0; at < ids.size(); at += 8) {
      found_.push_back(static_cast<int64_t>(FromBigEndian(ids.substr(at, 8))));
    }
    return absl::OkStatus();
  }

  sql::Connection& db_;
  const std::string& tenant_;
  const size_t limit_;
  Terms terms_;
  // One for each term.
  std::vector<int64_t> clause_numbers_;
  int64_t clauses_ = 0;
  sql::Texts states_;
  absl::Time since_ = absl::InfinitePast();
  absl::Time before_ = absl::InfiniteFuture();
  // What the index offers, and the rows have yet to confirm.
  std::vector<int64_t> candidates_;
  std::vector<int64_t> found_;
};

struct IdPage {
  std::string TokenAfter(size_t count) const {
    const bool last = count == ids.size() && !more;
    return last ? "" : MakePageToken(query, {ids.at(count - 1)});
  }

  std::string query;
  std::vector<int64_t> ids;
  bool more = false;
};

absl::StatusOr<IdPage> FindPage(sql::Connection& db, const std::string& tenant,
                                const v1::SessionFilter& filter, int size,
                                const std::string& token) {
  IdPage page{.query = DigestOf({"sessions", tenant, DigestOfRequest(filter)})};
  PagePosition last{.number = INT64_MAX};
  if (!token.empty()) {
    ASSIGN_OR_RETURN(last, ParsePageToken(page.query, token));
  }
  ASSIGN_OR_RETURN(page.ids, FindSessions(db, tenant, filter, size + 1, last.number));
  page.more = std::ssize(page.ids) > size;
  if (page.more) page.ids.pop_back();
  return page;
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> FindSessions(sql::Connection& db, const std::string& tenant,
                                                  const v1::SessionFilter& filter, int limit,
                                                  int64_t before_id) {
  Search search(db, tenant, limit);
  RETURN_IF_ERROR(search.Prepare(filter));
  return search.Run(std::max<int64_t>(before_id, 1));
}

absl::StatusOr<v1::ListSessionsResponse> ListSessions(sql::Connection& db,
                                                      const std::string& tenant,
                                                      const v1::ListSessionsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  v1::ListSessionsResponse response;
  RETURN_IF_ERROR(db.ReadSnapshot([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const IdPage page,
                     FindPage(db, tenant, request.filter(), size, request.page_token()));
    ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kReadPage, {page.ids, kMaxPageBytes}));
    for (const sql::Row& row : rows) {
      ASSIGN_OR_RETURN(*response.add_sessions(), ToSession(row));
    }
    if (!rows.empty()) response.set_next_page_token(page.TokenAfter(rows.size()));
    return absl::OkStatus();
  }));
  return response;
}

absl::StatusOr<Selection> SelectSessions(sql::Connection& db, const std::string& tenant,
                                         const v1::SessionFilter& filter,
                                         const std::string& page_token) {
  ASSIGN_OR_RETURN(const IdPage page, FindPage(db, tenant, filter, kSelectionSize, page_token));
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query("SELECT name FROM sessions WHERE id = ANY ($1) ORDER BY id DESC", {page.ids}));
  Selection selection{.next_page_token = page.TokenAfter(page.ids.size())};
  for (const sql::Row& row : rows) selection.names.push_back(row.String("name"));
  return selection;
}

}  // namespace steadyhand::recorder
