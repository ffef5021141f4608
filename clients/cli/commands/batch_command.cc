#include <absl/strings/str_cat.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddBatch(CLI::App& app, Invocation& call) {
  constexpr int kMostInParallel = 1000;
  batch::Options& options = call.batch;
  CLI::App& command =
      *app.add_subcommand("batch", "Run one session for each row of a CSV or JSON Lines file");
  AddValue(command, "ROWS", "", options.file, "The file; - is stdin")->required();
  AddText(command, "TASK", "", options.spec.task, "What to do, with {{COLUMN}} for a row's value");
  AddText(command, "--name", "NAME", options.name, "The batch, in which each row runs once")
      ->required();
  AddText(command, "--key", "COLUMN", options.keys,
          "What tells rows apart; repeatable (default: all columns in use)");
  AddText(command, "--allow-empty", "COLUMN", options.may_be_empty,
          "Accept rows that have no value there; repeatable");
  AddText(command, "--encoding", "NAME", options.encoding,
          "That of a file which is not Unicode, such as windows-1252");
  AddNumber(command, "--parallel", options.parallel, kMostInParallel,
            absl::StrCat("The most unfinished sessions (default ", options.parallel, ")"));
  AddValue(command, "--results", "FILE", options.results,
           "CSV, or JSON Lines if it ends in .jsonl (default NAME-results.csv)");
  AddSwitch(command, "--retry-failed", options.retry_failed,
            "Retry the rows that failed and posted nothing, as they read now");
  AddSwitch(command, "--accept-changes", options.accept_changes,
            "Go on although submitted rows were edited or removed");
  AddSwitch(command, "--dry-run", options.dry_run,
            "Check the rows, and print the specs that would be submitted");
  AddReconnect(command, options.reconnect_time);
  AddDir(command, options.location);
  AddSpecFlags(command, options.spec);
  AddRoutineFlags(command, options.spec);
  command.footer(help::kBatch)->callback([&call] { call.outcome = batch::Run(call.batch); });
}

}  // namespace steadyhand::cli
