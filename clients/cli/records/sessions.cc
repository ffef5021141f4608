#include "clients/cli/records/sessions.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "clients/cli/describe.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/records/cells.h"
#include "clients/cli/routine_words.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestCell = 60;

absl::Status ForEachSessionOf(const Recorder& recorder, const v1::SessionFilter& filter,
                              size_t limit,
                              absl::FunctionRef<absl::Status(const v1::Session&)> visit) {
  v1::ListSessionsRequest request;
  *request.mutable_filter() = filter;
  do {
    request.set_page_size(static_cast<int>(std::min<size_t>(limit, kLargestPage)));
    ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListSessions, request));
    for (const v1::Session& session : page.sessions()) {
      RETURN_IF_ERROR(visit(session));
      if (--limit == 0) return absl::OkStatus();
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

std::string FirstTask(const v1::Session& session) {
  return session.spec().goals().empty() ? "" : session.spec().goals(0).task();
}

std::string RemarksOn(const v1::Session& session) {
  std::vector<std::string> remarks;
  if (const v1::RoutineRun& run = session.spec().routine(); !run.name().empty()) {
    remarks.push_back("routine " + FormatRoutineId(run.name(), run.version()));
  }
  if (!session.routine_doubt().empty()) remarks.emplace_back("handed over");
  if (IsInDoubt(session)) remarks.emplace_back("in doubt");
  if (session.has_resolution()) remarks.push_back(DescribeFinding(session.resolution().commit()));
  if (!session.retry_of().empty()) remarks.push_back("retry of " + session.retry_of());
  if (!session.retried_by().empty()) remarks.push_back("retried as " + session.retried_by());
  if (session.legal_hold()) remarks.emplace_back("legal hold");
  if (session.images_expired()) remarks.emplace_back("images expired");
  return OneLine(absl::StrJoin(remarks, ", "), std::string::npos);
}

Row SessionRow(const v1::Session& session) {
  return {OneLine(session.name(), std::string::npos),
          FormatLocalTime(FromProto(session.create_time())),
          OneLine(session.creator(), kLongestCell),
          Describe(session.spec().mode()),
          DescribeState(session),
          absl::StrCat(session.steps()),
          FormatDollars(session.usage().cost_micros()),
          OneLine(FirstTask(session), kLongestCell),
          RemarksOn(session)};
}

// The task is that of the goal in doubt.
Row DoubtRow(const v1::Session& session) {
  const auto& goals = session.spec().goals();
  const int open = session.goals_reached();
  return {OneLine(session.name(), std::string::npos),
          FormatLocalTime(FromProto(session.end_time())), DescribeState(session),
          OneLine(session.spec().business_key(), std::string::npos),
          OneLine(open < goals.size() ? goals[open].task() : FirstTask(session), 2 * kLongestCell)};
}

std::string LabelsAsJson(const v1::SessionSpec& spec) {
  const auto append = [](std::string* json, const Labels::value_type& label) {
    absl::StrAppend(json, Quote(label.first), ":", Quote(label.second));
  };
  return "{" + absl::StrJoin(Labels(spec.labels().begin(), spec.labels().end()), ",", append) + "}";
}

CsvRecord SessionRecord(const v1::Session& session) {
  const v1::SessionResult& result = session.result();
  const v1::Resolution& resolution = session.resolution();
  CsvRecord record = {
      {"session", CsvCell::Text(session.name())},
      {"create_time", TimeCell(session.create_time())},
      {"start_time", TimeCell(session.start_time())},
      {"end_time", TimeCell(session.end_time())},
      {"creator", CsvCell::Text(session.creator())},
      {"mode", CsvCell::Text(Describe(session.spec().mode()))},
      {"model", CsvCell::Text(session.spec().model().id())},
      {"business_key", CsvCell::Text(session.spec().business_key())},
      {"labels", CsvCell::Text(LabelsAsJson(session.spec()))},
      {"task", CsvCell::Text(FirstTask(session))},
      {"state", EnumCell(v1::SessionState_Name(session.state()), "SESSION_STATE_")},
      {"failure_reason",
       EnumCell(v1::FailureReason_Name(result.failure_reason()), "FAILURE_REASON_")},
      {"verification", EnumCell(v1::Verification_Name(result.verification()), "VERIFICATION_")},
      {"message", CsvCell::Text(result.message())},
      {"commit", EnumCell(v1::Commit_Name(CommitOf(session)), "COMMIT_")},
      {"resolver", CsvCell::Text(resolution.resolver())},
      {"resolve_time", TimeCell(resolution.time())},
      {"resolve_note", CsvCell::Text(resolution.note())},
      {"retry_of", CsvCell::Text(session.retry_of())},
      {"retried_by", CsvCell::Text(session.retried_by())},
      {"legal_hold", CsvCell::Flag(session.legal_hold())},
      {"images_expired", CsvCell::Flag(session.images_expired())},
      {"steps", CsvCell::Number(session.steps())}};
  AddUsageCells(session.usage(), record);
  const v1::RoutineRun& run = session.spec().routine();
  const std::string routine = run.name().empty() ? "" : FormatRoutineId(run.name(), run.version());
  record.insert(record.end(), {{"routine", CsvCell::Text(routine)},
                               {"routine_doubt", CsvCell::Text(session.routine_doubt())}});
  return record;
}

absl::Status PrintSessions(const ListOptions& options, const FilterFlags& flags, size_t limit,
                           ListPrinter<v1::Session>& printer) {
  ASSIGN_OR_RETURN(const v1::SessionFilter filter, MakeFilter(flags, absl::Now()));
  RETURN_IF_ERROR(ForEachSession(options, filter, limit,
                                 [&](const v1::Session& session) { return printer.Add(session); }));
  printer.Finish();
  return absl::OkStatus();
}

}  // namespace

absl::Status ForEachSession(const HistoryOptions& options, const v1::SessionFilter& filter,
                            size_t limit,
                            absl::FunctionRef<absl::Status(const v1::Session&)> visit) {
  std::vector<v1::Session> merged;
  const auto take = [&](const v1::Session& session) {
    if (HasOneRecorder(options)) return visit(session);
    merged.push_back(session);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithEveryRecorder(options, [&](const Recorder& recorder) {
    return ForEachSessionOf(recorder, filter, limit, take);
  }));
  std::ranges::stable_sort(merged, std::greater(), [](const v1::Session& session) {
    return FromProto(session.create_time());
  });
  if (merged.size() > limit) merged.resize(limit);
  for (const v1::Session& session : merged) RETURN_IF_ERROR(visit(session));
  return absl::OkStatus();
}

// A recorder has no call for one session, so it is found by its time of creation.
absl::StatusOr<v1::Session> FindSession(const Recorder& recorder, const std::string& name) {
  v1::ListEventsRequest first;
  first.set_session(name);
  first.set_page_size(1);
  ASSIGN_OR_RETURN(const auto log, recorder.Call(&Recorder::Stub::ListEvents, first));
  if (log.events().empty()) return absl::DataLossError(name + " has no events");
  const absl::Time created = FromProto(log.events(0).time());
  v1::ListSessionsRequest request;
  *request.mutable_filter()->mutable_created_since() = ToProto(created - absl::Milliseconds(1));
  *request.mutable_filter()->mutable_created_before() = ToProto(created + absl::Milliseconds(1));
  do {
    ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListSessions, request));
    for (const v1::Session& session : page.sessions()) {
      if (session.name() == name) return session;
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  // The events can be read all the same.
  v1::Session bare;
  bare.set_name(name);
  return bare;
}

Layout<v1::Session> SessionLayout() {
  return {{"SESSION", "CREATED", "BY", "MODE", "STATE", "STEPS", "COST", "TASK", "NOTES"},
          SessionRow,
          SessionRecord,
          "No sessions."};
}

absl::Status ListSessions(const ListOptions& options, const FilterFlags& flags, size_t limit) {
  ListPrinter<v1::Session> printer(options, SessionLayout());
  return PrintSessions(options, flags, limit, printer);
}

absl::Status ListDoubts(const ListOptions& options, FilterFlags flags, size_t limit) {
  flags.in_doubt = true;
  ListPrinter<v1::Session> printer(options, {{"SESSION", "ENDED", "STATE", "BUSINESS KEY", "TASK"},
                                             DoubtRow,
                                             SessionRecord,
                                             "No session is in doubt."});
  RETURN_IF_ERROR(PrintSessions(options, flags, limit, printer));
  if (options.IsTable() && printer.count() > 0) {
    std::cout << '\n' << HowToResolve("SESSION", options);
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
