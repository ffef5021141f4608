#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddRun(CLI::App& app, Invocation& call) {
  constexpr int kMostSteps = 10'000;
  CLI::App& run = *app.add_subcommand("run", "Create a session and show its steps live");
  SpecFlags& spec = call.run.spec;
  AddText(run, "TASK", "", spec.task, "What to do, in words");
  AddValue(run, "-f,--file", "SPEC", spec.file, "A session's spec in YAML or JSON; - is stdin");
  AddText(run, "--model", "ID", spec.model, "The model (default: the planner's)");
  AddText(run, "--tools", "LIST", spec.tools, "Any of computer,shell,editor (default computer)")
      ->delimiter(',');
  AddText(run, "--instructions", "TEXT", spec.instructions, "Standing instructions for the model");
  AddNumber(run, "--max-steps", spec.max_steps, kMostSteps, "The most model replies (default 100)");
  AddText(run, "--label", "KEY=VALUE", spec.labels, "Tag the session; repeatable");
  run.add_flag("--no-verify", spec.no_verify, "Take the model's word that it is done");
  AddValue(run, "--input", "PATH=@FILE", spec.inputs,
           "Put FILE on the desktop at PATH; repeatable");
  AddText(run, "--output", "PATH", spec.outputs, "Keep that file of the desktop's; repeatable");
  AddSaveOutputs(run, call.run.outputs);
  AddText(run, "--secret", "NAME[=@FILE]", spec.secrets, "A value to type unseen; repeatable");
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
