#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddRoutineCommands(CLI::App& app, Invocation& call) {
  RoutineOptions& options = call.routine;
  CLI::App& routine = *app.add_subcommand("routine", "Save sessions to repeat without a model");
  const auto add = [&](const std::string& name, const std::string& help,
                       absl::Status (*perform)(const RoutineOptions&)) -> CLI::App& {
    CLI::App& command = *routine.add_subcommand(name, help);
    return *command.callback([&call, perform] { call.Finish(perform(call.routine)); });
  };
  CLI::App& save = add("save", "Save a verified session as a routine's next version", SaveRoutine);
  AddText(save, "NAME", "", options.routine, "Lower-case letters, digits and ._-")->required();
  AddSession(save, options.session)->required();
  AddText(save, "--param", "NAME=VALUE", options.parameters,
          "A value that varies, exactly as it was typed; repeatable");
  AddText(save, "--constant", "TEXT", options.constants,
          "A typed text that the task lacks, but that is right for every run; repeatable");
  AddText(save, "--ignore", "X,Y,WxH[@TITLE]", options.ignored,
          "An area that varies, from the window's corner; repeatable");
  AddValue(save, "-f,--file", "CHANGES", options.changes.file,
           "The parts of the spec to replace, which may hold {{NAME}}; - is stdin");
  AddSwitch(save, "--no-verify", options.changes.no_verify,
            "No model checks the screen in its runs. Exact checks still do");
  save.footer(help::kSaveRoutine);

  CLI::App& list = add("list", "List the routines, or one's versions", ListRoutines);
  AddText(list, "NAME", "", options.routine, "List every version of this one");

  CLI::App& show = add("show", "Show a routine's parameters and steps", ShowRoutine);
  AddText(show, "ROUTINE", "", options.routine, "NAME for the newest, or NAME@VERSION")->required();

  CLI::App& erase = add("delete", "Delete a version for good; needs the role admin", DeleteRoutine);
  AddText(erase, "ROUTINE", "", options.routine, "NAME@VERSION")->required();
  AddSwitch(erase, "--yes", options.yes, "Do not ask first");

  for (CLI::App* command : {&save, &erase}) AddRequestId(*command, options.request_id);
  for (CLI::App* command : {&save, &list, &show, &erase}) {
    AddRecorderFlags(*command, options);
    command->add_flag("--json", options.json, "Print one proto JSON object a line");
  }
  routine.require_subcommand(1)->footer(help::kRoutine);
}

}  // namespace steadyhand::cli
