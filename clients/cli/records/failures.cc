#include "clients/cli/records/failures.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "clients/cli/records/cells.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

// Nothing is cut short: the reason and the goal are what --failure and --failed-goal take.
Row FailureRow(const v1::FailureGroup& group) {
  return {FormatCount(group.sessions()),
          FormatCount(group.in_doubt()),
          FormatCount(group.retried()),
          OneLine(group.newest_session(), std::string::npos),
          EnumCell(v1::FailureReason_Name(group.failure_reason()), "FAILURE_REASON_").written(),
          OneLine(group.goal(), std::string::npos)};
}

CsvRecord FailureRecord(const v1::FailureGroup& group) {
  return {{"failure_reason",
           EnumCell(v1::FailureReason_Name(group.failure_reason()), "FAILURE_REASON_")},
          {"goal", CsvCell::Text(group.goal())},
          {"sessions", CsvCell::Number(group.sessions())},
          {"in_doubt", CsvCell::Number(group.in_doubt())},
          {"retried", CsvCell::Number(group.retried())},
          {"newest_session", CsvCell::Text(group.newest_session())},
          {"newest_time", TimeCell(group.newest_time())}};
}

void MergeGroup(const v1::FailureGroup& more, std::vector<v1::FailureGroup>& groups) {
  const auto same = std::ranges::find_if(groups, [&](const v1::FailureGroup& group) {
    return group.failure_reason() == more.failure_reason() && group.goal() == more.goal();
  });
  if (same == groups.end()) return groups.push_back(more);
  same->set_sessions(same->sessions() + more.sessions());
  same->set_in_doubt(same->in_doubt() + more.in_doubt());
  same->set_retried(same->retried() + more.retried());
  if (FromProto(more.newest_time()) > FromProto(same->newest_time())) {
    same->set_newest_session(more.newest_session());
    *same->mutable_newest_time() = more.newest_time();
  }
}

}  // namespace

absl::Status ListFailures(const ListOptions& options, const FilterFlags& flags, int limit) {
  v1::ListFailureGroupsRequest request;
  ASSIGN_OR_RETURN(*request.mutable_filter(), MakeFilter(flags, absl::Now()));
  request.set_max_sessions(limit);
  std::vector<v1::FailureGroup> groups;
  int64_t grouped = 0;
  bool more = false;
  RETURN_IF_ERROR(WithEveryRecorder(options, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const auto answer, recorder.Call(&Recorder::Stub::ListFailureGroups, request));
    for (const v1::FailureGroup& group : answer.groups()) MergeGroup(group, groups);
    grouped += answer.sessions();
    more = more || answer.more();
    return absl::OkStatus();
  }));
  std::ranges::stable_sort(groups, std::greater(), &v1::FailureGroup::sessions);
  ListPrinter<v1::FailureGroup> printer(
      options, {{"SESSIONS", "IN DOUBT", "RETRIED", "NEWEST", "FAILURE", "GOAL"},
                FailureRow,
                FailureRecord,
                "No failures."});
  int64_t shown = 0;
  for (const v1::FailureGroup& group : groups) {
    RETURN_IF_ERROR(printer.Add(group));
    shown += group.sessions();
  }
  printer.Finish();
  if (shown < grouped) {
    Note(absl::StrCat("Smaller groups, with ", CountSessions(grouped - shown), ", are left out."));
  }
  if (more) {
    Note(absl::StrCat("Older failures are left out: this covers the newest ",
                      CountSessions(grouped), ". Narrow the filter, or raise --limit."));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
