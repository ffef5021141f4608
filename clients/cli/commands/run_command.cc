#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddRun(CLI::App& app, Invocation& call) {
  CLI::App& run = *app.add_subcommand("run", "Create a session and show its steps live");
  SpecFlags& spec = call.run.spec;
  AddText(run, "TASK", "", spec.task, "What to do, in words");
  AddSpecFlags(run, spec);
  AddRoutineFlags(run, spec);
  AddSaveOutputs(run, call.run.outputs);
  AddRequestId(run, call.run.request_id);
  AddScreenshots(run, call.run.screenshots);
  AddReconnect(run, call.run.reconnect_time);
  run.add_flag("--json", call.run.json, "Print only the final session, as proto JSON");
  run.add_flag("--dry-run", call.run.dry_run, "Print the spec as proto JSON, and run nothing");
  CLI::Option* local =
      run.add_flag("--local", call.run.local, "Start a stack for this run, and keep its history");
  for (CLI::Option* flag : AddStackFlags(run, call.run.stack)) flag->needs(local);
  run.add_flag("--keep", call.run.keep, "Keep its console up afterwards, until Ctrl-C")
      ->needs(local);
  AddDir(run, call.run.location)->excludes(local);
  run.footer(help::kRun)->callback([&] { call.outcome = Run(call.run); });
}

}  // namespace steadyhand::cli
