#include "clients/cli/records/routines.h"

#include <iostream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "clients/cli/creation.h"
#include "clients/cli/local_stacks.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/prompt.h"
#include "clients/cli/records/list_printer.h"
#include "clients/cli/routine_words.h"
#include "services/lib/base/reasons.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

// Of the folders of `run --local`, only the first has routines, so that a name means one thing.
absl::Status WithRoutines(HistoryOptions options,
                          absl::FunctionRef<absl::Status(const Recorder&)> work) {
  if (!HasOneRecorder(options)) {
    ASSIGN_OR_RETURN(options.location.dir, FirstOwnStackFolder());
  }
  return WithEveryRecorder(options, work);
}

// Saving needs a planner. None is started on the folder of an `up`, whose queue it would work on.
absl::StatusOr<v1::Routine> SendToPlanner(const HistoryOptions& options,
                                          const v1::SaveRoutineRequest& request) {
  Location location = options.location;
  std::unique_ptr<local::Stack> stack;
  if (!HasOneRecorder(options)) {
    ASSIGN_OR_RETURN(location.dir, FirstOwnStackFolder());
    if (!location.FindPlanner().ok()) {
      ASSIGN_OR_RETURN(stack, StartOwnStack({}, Overlap::kWaitForFirstFolder, {}));
    }
  }
  ASSIGN_OR_RETURN(const Target target, location.FindPlanner());
  const Planner planner(target);
  if (stack != nullptr) RETURN_IF_ERROR(CancelLeftovers(planner));
  return planner.Call(&Planner::Stub::SaveRoutine, request);
}

absl::StatusOr<std::string> ParseBareRoutineName(const std::string& text) {
  ASSIGN_OR_RETURN(const RoutineId id, ParseRoutineId(text));
  if (id.version == 0) return id.name;
  return absl::InvalidArgumentError("give the name without a version here: " + id.name);
}

absl::StatusOr<v1::SaveRoutineRequest> MakeSaveRequest(const RoutineOptions& options) {
  v1::SaveRoutineRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseBareRoutineName(options.routine));
  ASSIGN_OR_RETURN(*request.mutable_session(), ParseSessionName(options.session));
  ASSIGN_OR_RETURN(const Labels parameters, ParsePairs("--param", options.parameters));
  request.mutable_parameters()->insert(parameters.begin(), parameters.end());
  request.mutable_constants()->Add(options.constants.begin(), options.constants.end());
  for (const std::string& area : options.ignored) {
    ASSIGN_OR_RETURN(*request.add_ignored(), ParseIgnoredArea(area));
  }
  ASSIGN_OR_RETURN(*request.mutable_edit()->mutable_changes(), ReadSpec(options.changes));
  request.set_request_id(RequestIdOr(options.request_id));
  return request;
}

// The planner speaks of the request's fields.
absl::Status InTermsOfFlags(const absl::Status& status, const RoutineOptions& options,
                            const std::string& request_id) {
  absl::string_view message = status.message();
  const auto reworded = [&](absl::string_view before, absl::string_view after) {
    return absl::Status(status.code(), absl::StrCat(before, message, after));
  };
  if (IsTransient(status)) {
    return reworded("", "\nTo try again with no risk of a second version, pass --request-id " +
                            ShellWord(request_id));
  }
  if (ReasonOf(status) == reasons::kUnexplainedText) {
    return reworded("", "\nFor each, add --param NAME=TEXT or --constant TEXT.");
  }
  if (ReasonOf(status) == reasons::kSessionNotFound && !HasOneRecorder(options)) {
    return reworded("", "\nA local run that began while another was running cannot be saved.");
  }
  if (absl::ConsumePrefix(&message, "parameters")) return reworded("--param", "");
  if (absl::ConsumePrefix(&message, "ignored")) return reworded("--ignore", "");
  if (!absl::StrContains(message, "the edit")) return status;
  return reworded(
      "",
      "\nThe edit is the spec file that -f names. A list in it, such as goals, replaces "
      "the session's whole.");
}

absl::Status PrintRoutine(const RoutineOptions& options, const v1::Routine& routine,
                          const std::string& id_to_run) {
  if (options.json) return PrintJson(routine);
  std::cout << Describe(routine) << '\n' << HowToRun(routine, id_to_run, options);
  return absl::OkStatus();
}

Row RoutineRow(const v1::Routine& routine) {
  constexpr size_t kLongestTaskCell = 60;
  std::vector<std::string> names;
  for (const auto& [name, value] : routine.parameters()) names.push_back(name);
  std::ranges::sort(names);
  const auto& goals = routine.spec().goals();
  return {FormatRoutineId(routine.name(), routine.version()),
          FormatLocalTime(FromProto(routine.create_time())),
          OneLine(routine.creator(), kLongestTaskCell),
          OneLine(absl::StrJoin(names, ","), kLongestTaskCell),
          OneLine(goals.empty() ? "" : goals[0].task(), kLongestTaskCell)};
}

}  // namespace

absl::Status SaveRoutine(const RoutineOptions& options) {
  ASSIGN_OR_RETURN(const v1::SaveRoutineRequest request, MakeSaveRequest(options));
  const absl::StatusOr<v1::Routine> routine = SendToPlanner(options, request);
  if (!routine.ok()) return InTermsOfFlags(routine.status(), options, request.request_id());
  return PrintRoutine(options, *routine, routine->name());
}

absl::Status ListRoutines(const RoutineOptions& options) {
  v1::ListRoutinesRequest request;
  if (!options.routine.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_name(), ParseBareRoutineName(options.routine));
  }
  ListPrinter<v1::Routine> printer(ListOptions{options},
                                   {.headings = {"ROUTINE", "SAVED", "BY", "PARAMETERS", "TASK"},
                                    .row = RoutineRow,
                                    .nothing = "No routines."});
  return WithRoutines(options, [&](const Recorder& recorder) -> absl::Status {
    do {
      ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListRoutines, request));
      for (const v1::Routine& routine : page.routines()) RETURN_IF_ERROR(printer.Add(routine));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    printer.Finish();
    return absl::OkStatus();
  });
}

absl::Status ShowRoutine(const RoutineOptions& options) {
  ASSIGN_OR_RETURN(const RoutineId id, ParseRoutineId(options.routine));
  v1::GetRoutineRequest request;
  request.set_name(id.name);
  request.set_version(id.version);
  return WithRoutines(options, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const auto routine, recorder.Call(&Recorder::Stub::GetRoutine, request));
    return PrintRoutine(options, routine, options.routine);
  });
}

absl::Status DeleteRoutine(const RoutineOptions& options) {
  ASSIGN_OR_RETURN(const RoutineId id, ParseRoutineId(options.routine));
  if (id.version == 0) {
    return absl::InvalidArgumentError(absl::StrCat("say which version to delete, as in ", id.name,
                                                   "@1. `routine list ", id.name, "` shows them"));
  }
  if (!options.yes) {
    RETURN_IF_ERROR(
        Confirm("delete the routine " + FormatRoutineId(id.name, id.version) + " for good"));
  }
  v1::DeleteRoutineRequest request;
  request.set_name(id.name);
  request.set_version(id.version);
  request.set_request_id(RequestIdOr(options.request_id));
  return WithRoutines(options, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const auto answer, recorder.Call(&Recorder::Stub::DeleteRoutine, request));
    if (options.json) return PrintJson(answer);
    std::cout << "Deleted " << FormatRoutineId(id.name, id.version) << ".\n";
    return absl::OkStatus();
  });
}

}  // namespace steadyhand::cli
