#include "clients/cli/batch/batch.h"

#include <algorithm>
#include <iostream>

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "clients/cli/batch/results.h"
#include "clients/cli/batch/runner.h"
#include "clients/cli/batch/survey.h"
#include "clients/cli/batch/table/table.h"
#include "clients/cli/files.h"
#include "clients/cli/next_steps.h"
#include "clients/cli/run.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/files.h"
#include "services/lib/session/batch_labels.h"
#include "services/local/stack/folder.h"

namespace steadyhand::cli::batch {
namespace {

absl::Status CheckOptions(const Options& options) {
  if (!RE2::FullMatch(options.name, "[a-z0-9][a-z0-9._-]{0,62}")) {
    return absl::InvalidArgumentError("--name takes 1 to 63 lower-case letters, digits or \"._-\"");
  }
  if (options.file == "-" && options.spec.file == "-") {
    return absl::InvalidArgumentError("the rows and the spec cannot both be standard input");
  }
  return CheckCanReplace(options.results);
}

absl::StatusOr<Job> MakeJob(const Options& options, v1::SessionSpec spec) {
  if (spec.labels().contains(kBatchLabel) && spec.labels().at(kBatchLabel) != options.name) {
    return absl::InvalidArgumentError("the label \"batch\" is set by --name, so leave it out");
  }
  if (!spec.has_routine()) return Job::Make(std::move(spec), std::nullopt);
  v1::GetRoutineRequest request;
  request.set_name(spec.routine().name());
  request.set_version(spec.routine().version());
  ASSIGN_OR_RETURN(const Target target, options.location.FindRecorder());
  ASSIGN_OR_RETURN(v1::Routine routine,
                   Recorder(target).Call(&Recorder::Stub::GetRoutine, request));
  return Job::Make(std::move(spec), std::move(routine));
}

absl::Status DryRun(const Options& options, const Job& job, std::vector<Row>& rows) {
  const bool asks = !options.location.dir.empty() || !Variable(local::kPlannerVariable).empty();
  if (asks) {
    ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
    RETURN_IF_ERROR(Survey(Planner(target), options, rows, {}));
  }
  int64_t due = 0;
  for (const Row& row : rows) {
    if (!IsDue(row, options)) continue;
    ++due;
    RETURN_IF_ERROR(PrintWithoutSecrets(SpecOf(row, job, options.name)));
  }
  std::cout.flush();
  Note(asks ? absl::StrCat(Tally(rows), ". A run would submit ", FormatCount(due), ".")
            : absl::StrCat(
                  "All rows are fine: ", FormatCount(due),
                  ". No planner was named, so any that were submitted before are among them."));
  return absl::OkStatus();
}

// Says what to do about the rows that have ended badly.
ExitCode Conclude(const Options& options, const std::vector<Row>& rows) {
  std::cout << "Results: " << Printable(options.results) << '\n';
  const auto any = [&](auto holds) { return std::ranges::any_of(rows, holds, &Row::standing); };
  if (any(&Standing::CanBeRetried)) {
    std::cout << "To retry the rows that failed, run this again with --retry-failed.\n";
  }
  if (any([](const Standing& one) { return one.outcome == Outcome::kInDoubt; })) {
    std::cout << "A row is in doubt. " << HowToResolve("SESSION", {.location = options.location});
    return ExitCode::kInDoubt;
  }
  return any([](const Standing& one) {
    return one.outcome != Outcome::kSucceeded && one.outcome != Outcome::kPosted;
  })
             ? ExitCode::kFailed
             : ExitCode::kSucceeded;
}

absl::StatusOr<ExitCode> RunRows(const Options& options, const Job& job, std::vector<Row>& rows,
                                 const Interrupts& interrupts) {
  ASSIGN_OR_RETURN(const Target target, options.location.FindPlanner());
  const Planner planner(target);
  RETURN_IF_ERROR(Survey(planner, options, rows, interrupts.first()));
  RETURN_IF_ERROR(UploadInputs(planner, options.spec.inputs, interrupts.first()));
  const Submitter submitter{
      planner, job, options.name, {options.reconnect_time, interrupts.first()}};
  Runner runner(options, submitter, rows);
  absl::Status status = runner.Run();
  std::cout << Tally(rows) << ". This run submitted " << FormatCount(runner.submitted()) << ".\n";
  if (status.ok()) return Conclude(options, rows);
  std::cout << "Sessions that are under way go on. Running this again submits no row twice.\n"
            << std::flush;
  return status;
}

}  // namespace

absl::StatusOr<ExitCode> Run(Options options) {
  if (options.results.empty()) options.results = options.name + "-results.csv";
  RETURN_IF_ERROR(CheckOptions(options));
  ASSIGN_OR_RETURN(v1::SessionSpec spec, MakeSpec(options.spec));
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(InputPath(options.file), table::kMostBytes));
  // After standard input is read, which an interrupt must end, and before any call starts a thread.
  std::optional<Interrupts> interrupts;
  if (!options.dry_run) interrupts.emplace();
  ASSIGN_OR_RETURN(const Job job, MakeJob(options, std::move(spec)));
  ASSIGN_OR_RETURN(std::vector<Row> rows, ReadRows(bytes, options, job));
  if (interrupts) return RunRows(options, job, rows, *interrupts);
  RETURN_IF_ERROR(DryRun(options, job, rows));
  return ExitCode::kSucceeded;
}

}  // namespace steadyhand::cli::batch
