#include "clients/cli/records/history.h"

#include <iostream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "clients/cli/describe.h"
#include "clients/cli/files.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/record.h"
#include "clients/cli/records/cells.h"
#include "clients/cli/records/sessions.h"
#include "clients/cli/transcript.h"
#include "services/lib/base/reasons.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

struct EventContent {
  // An event from a newer service has no kind that is known here.
  std::string kind = "unknown";
  std::string json;
};

EventContent ContentOf(const v1::Event& event) {
  const auto* field = v1::Event::descriptor()->FindFieldByNumber(event.kind_case());
  if (field == nullptr) return {};
  return {field->name(), ToJson(v1::Event::GetReflection()->GetMessage(event, field)).value_or("")};
}

Row EventRow(const v1::Event& event) {
  constexpr size_t kLongestDetails = 200;
  const EventContent content = ContentOf(event);
  return {absl::StrCat(event.sequence()),
          FormatLocalTime(FromProto(event.time())),
          absl::StrCat(event.step()),
          OneLine(event.actor(), kLongestDetails),
          content.kind,
          OneLine(content.json, kLongestDetails)};
}

CsvRecord EventRecord(const v1::Event& event) {
  const EventContent content = ContentOf(event);
  return {{"session", CsvCell::Text(event.session())},
          {"sequence", CsvCell::Number(event.sequence())},
          {"time", TimeCell(event.time())},
          {"step", CsvCell::Number(event.step())},
          {"actor", CsvCell::Text(event.actor())},
          {"kind", CsvCell::Text(content.kind)},
          {"hash", CsvCell::Text(event.hash())},
          {"details", CsvCell::Text(content.json)}};
}

absl::Status ListEvents(const ListOptions& options, const Recorder& recorder,
                        const std::string& name, std::vector<std::string> kinds) {
  for (std::string& kind : kinds) absl::StrReplaceAll({{"-", "_"}}, &kind);
  ListPrinter<v1::Event> printer(options, {{"EVENT", "TIME", "STEP", "BY", "KIND", "DETAILS"},
                                           EventRow,
                                           EventRecord,
                                           "No such events."});
  RETURN_IF_ERROR(ForEachEvent(
      recorder, name, [&](const v1::Event& event) { return printer.Add(event); }, kinds));
  printer.Finish();
  return absl::OkStatus();
}

absl::Status TellStory(const Recorder& recorder, const v1::Session& session,
                       const HistoryOptions& where) {
  Transcript transcript(std::cout);
  transcript.AddAftermath(session);
  RETURN_IF_ERROR(ForEachEvent(recorder, session.name(), [&](const v1::Event& event) {
    transcript.Add(event);
    return absl::OkStatus();
  }));
  if (!HasEnded(transcript.session())) std::cout << '\n' << Summarize(transcript.session());
  std::cout << HowToSaveRepair(transcript.session(), where);
  return absl::OkStatus();
}

}  // namespace

absl::Status ShowHistory(const ListOptions& options, const StoryOptions& story) {
  ASSIGN_OR_RETURN(const std::string name, ParseSessionName(story.session));
  return WithItsRecorder(options, name, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const v1::Session session, FindSession(recorder, name));
    RETURN_IF_ERROR(options.IsTable() && story.kinds.empty()
                        ? TellStory(recorder, session, options)
                        : ListEvents(options, recorder, name, story.kinds));
    if (!story.outputs.empty()) {
      RETURN_IF_ERROR(SaveOutputs(recorder, session.result(), story.outputs));
    }
    if (story.screenshots.empty()) return absl::OkStatus();
    RETURN_IF_ERROR(CheckImagesKept(session));
    return SaveScreenshots(recorder, name, story.screenshots);
  });
}

absl::Status SaveExchange(const HistoryOptions& options, const ExchangeOptions& exchange) {
  v1::GetModelExchangeRequest request;
  ASSIGN_OR_RETURN(*request.mutable_session(), ParseSessionName(exchange.session));
  if ((exchange.step == 0) == (exchange.sequence == 0)) {
    return absl::InvalidArgumentError("give either --step or --event");
  }
  if (exchange.step != 0) request.set_step(exchange.step);
  if (exchange.sequence != 0) request.set_sequence(exchange.sequence);
  return WithItsRecorder(options, request.session(), [&](const Recorder& recorder) {
    absl::Status status = SaveModelExchange(recorder, request, exchange.folder);
    if (ReasonOf(status) != reasons::kBlobNotFound) return status;
    // An auditor's key may not list sessions.
    const absl::StatusOr<v1::Session> session = FindSession(recorder, request.session());
    if (session.ok() && session->images_expired()) status = CheckImagesKept(*session);
    return Annotate(status, "cannot rebuild the exact request");
  });
}

}  // namespace steadyhand::cli
