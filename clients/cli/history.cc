#include "clients/cli/history.h"

#include <algorithm>
#include <iostream>

#include <absl/strings/str_cat.h>

#include "clients/cli/connection.h"
#include "clients/cli/describe.h"
#include "clients/cli/files.h"
#include "clients/cli/record.h"
#include "clients/cli/terminal.h"
#include "clients/cli/transcript.h"
#include "services/lib/config/names.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

absl::StatusOr<v1::ListSessionsRequest> MakeListRequest(const SessionFilter& filter) {
  ASSIGN_OR_RETURN(const Labels labels, ParseLabels(filter.labels));
  v1::ListSessionsRequest request;
  request.mutable_filter()->mutable_labels()->insert(labels.begin(), labels.end());
  request.mutable_filter()->set_creator(filter.creator);
  for (const std::string& name : filter.states) {
    const auto state = config::FindEnumValue(*v1::SessionState_descriptor(), name);
    if (!state.ok()) return Annotate(state.status(), "--state");
    request.mutable_filter()->add_states(static_cast<v1::SessionState>((*state)->number()));
  }
  return request;
}

absl::Status FetchSessions(const Recorder& recorder, v1::ListSessionsRequest request, size_t limit,
                           std::vector<v1::Session>& sessions) {
  const size_t before = sessions.size();
  do {
    ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListSessions, request));
    sessions.insert(sessions.end(), page.sessions().begin(), page.sessions().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && (limit == 0 || sessions.size() - before < limit));
  return absl::OkStatus();
}

std::string SessionTable(const std::vector<v1::Session>& sessions) {
  constexpr size_t kLongestCell = 60;
  std::vector<std::vector<std::string>> rows = {
      {"SESSION", "CREATED", "BY", "MODE", "STATE", "STEPS", "COST", "TASK"}};
  for (const v1::Session& session : sessions) {
    const auto& goals = session.spec().goals();
    rows.push_back({OneLine(session.name(), std::string::npos),
                    absl::FormatTime("%Y-%m-%d %H:%M:%S", FromProto(session.create_time()),
                                     absl::LocalTimeZone()),
                    OneLine(session.creator(), kLongestCell), Describe(session.spec().mode()),
                    DescribeState(session), absl::StrCat(session.steps()),
                    FormatDollars(session.usage().cost_micros()),
                    goals.empty() ? "" : OneLine(goals[0].task(), kLongestCell)});
  }
  return FormatTable(rows);
}

// Returns the session's result, which is empty until it has ended.
absl::StatusOr<v1::SessionResult> PrintEvents(const Recorder& recorder, const std::string& name,
                                              bool json) {
  std::ostream nowhere(nullptr);
  std::ostream& story = json ? nowhere : std::cout;
  Transcript transcript(story);
  RETURN_IF_ERROR(ForEachEvent(recorder, name, [&](const v1::Event& event) {
    transcript.Add(event);
    return json ? PrintJson(event) : absl::OkStatus();
  }));
  if (!HasEnded(transcript.session())) story << '\n' << Summarize(transcript.session());
  return transcript.session().result();
}

}  // namespace

absl::Status ListSessions(const HistoryOptions& options, const SessionFilter& filter) {
  ASSIGN_OR_RETURN(const v1::ListSessionsRequest wanted, MakeListRequest(filter));
  const size_t limit = filter.limit;
  std::vector<v1::Session> sessions;
  RETURN_IF_ERROR(ForEachRecorder(options, [&](const Recorder& recorder) -> absl::StatusOr<bool> {
    RETURN_IF_ERROR(FetchSessions(recorder, wanted, limit, sessions));
    return false;
  }));
  std::ranges::stable_sort(sessions, std::greater(), [](const v1::Session& session) {
    return FromProto(session.create_time());
  });
  if (limit > 0 && sessions.size() > limit) sessions.resize(limit);
  if (options.json) {
    for (const v1::Session& session : sessions) RETURN_IF_ERROR(PrintJson(session));
  } else {
    std::cout << (sessions.empty() ? "No sessions.\n" : SessionTable(sessions));
  }
  return absl::OkStatus();
}

absl::Status ShowHistory(const HistoryOptions& options, const std::string& session,
                         const std::string& screenshots, const std::string& outputs) {
  ASSIGN_OR_RETURN(const std::string name, ParseSessionName(session));
  return WithItsRecorder(options, name, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const v1::SessionResult result, PrintEvents(recorder, name, options.json));
    if (!screenshots.empty()) RETURN_IF_ERROR(SaveScreenshots(recorder, name, screenshots));
    return outputs.empty() ? absl::OkStatus() : SaveOutputs(recorder, result, outputs);
  });
}

absl::Status SaveExchange(const HistoryOptions& options, const std::string& session,
                          const ExchangeOptions& exchange) {
  v1::GetModelExchangeRequest request;
  ASSIGN_OR_RETURN(*request.mutable_session(), ParseSessionName(session));
  if ((exchange.step == 0) == (exchange.sequence == 0)) {
    return absl::InvalidArgumentError("give either --step or --event");
  }
  if (exchange.step != 0) request.set_step(exchange.step);
  if (exchange.sequence != 0) request.set_sequence(exchange.sequence);
  return WithItsRecorder(options, request.session(), [&](const Recorder& recorder) {
    return SaveModelExchange(recorder, request, exchange.folder);
  });
}

}  // namespace steadyhand::cli
