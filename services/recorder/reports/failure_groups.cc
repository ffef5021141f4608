#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "services/recorder/reports/reports.h"
#include "services/recorder/store/search.h"

namespace steadyhand::recorder {
namespace {

constexpr int kUsualFailures = 1000;
constexpr int kMostFailures = 50'000;

constexpr char kGroupFailures[] = R"sql(
  SELECT groups.*, name, (extract(epoch FROM create_time) * 1000000)::bigint AS micros FROM (
    SELECT failure_reason, failed_goal, count(*), count(*) FILTER (WHERE in_doubt) AS in_doubt,
      count(retried_by) AS retried, max(id) AS newest
    FROM unnest($1::bigint[]) AS failed (id), LATERAL (
      SELECT failure_reason, failed_goal, in_doubt, retried_by
      FROM sessions JOIN catalog ON session_id = id WHERE id = failed.id OFFSET 0) AS s
    GROUP BY 1, 2 ORDER BY count DESC, newest DESC LIMIT 1000
  ) AS groups, LATERAL (SELECT name, create_time FROM sessions WHERE id = newest OFFSET 0) AS s
  ORDER BY count DESC, newest DESC)sql";

v1::FailureGroup ToFailureGroup(const sql::Row& row) {
  v1::FailureGroup group;
  v1::FailureReason reason{};
  if (v1::FailureReason_Parse("FAILURE_REASON_" + row.String("failure_reason"), &reason)) {
    group.set_failure_reason(reason);
  }
  group.set_goal(row.String("failed_goal"));
  group.set_sessions(row.Int("count"));
  group.set_in_doubt(row.Int("in_doubt"));
  group.set_retried(row.Int("retried"));
  group.set_newest_session(row.String("name"));
  *group.mutable_newest_time() = ToProto(absl::FromUnixMicros(row.Int("micros")));
  return group;
}

}  // namespace

absl::StatusOr<v1::ListFailureGroupsResponse> ListFailureGroups(
    sql::Connection& db, const std::string& tenant, const v1::ListFailureGroupsRequest& request) {
  if (request.max_sessions() < 0 || request.max_sessions() > kMostFailures) {
    return absl::InvalidArgumentError(absl::StrCat("max_sessions is ", request.max_sessions(),
                                                   ", and must be from 0 to ", kMostFailures));
  }
  const int most = request.max_sessions() == 0 ? kUsualFailures : request.max_sessions();
  v1::SessionFilter filter = request.filter();
  v1::ListFailureGroupsResponse response;
  if (!filter.states().empty() &&
      std::ranges::count(filter.states(), v1::SESSION_STATE_FAILED) == 0) {
    return response;
  }
  filter.clear_states();
  filter.add_states(v1::SESSION_STATE_FAILED);
  RETURN_IF_ERROR(db.ReadSnapshot([&]() -> absl::Status {
    ASSIGN_OR_RETURN(std::vector<int64_t> ids, FindSessions(db, tenant, filter, most + 1));
    response.set_more(std::ssize(ids) > most);
    if (response.more()) ids.pop_back();
    response.set_sessions(std::ssize(ids));
    ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kGroupFailures, {ids}));
    for (const sql::Row& row : rows) *response.add_groups() = ToFailureGroup(row);
    return absl::OkStatus();
  }));
  return response;
}

}  // namespace steadyhand::recorder
