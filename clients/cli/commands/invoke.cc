#include "clients/cli/commands/invoke.h"

#include <iostream>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

absl::StatusOr<ExitCode> Invoke(int argc, char** argv, const std::string& version) {
  CLI::App app("Steadyhand lets a model operate a desktop, and keeps the record.", "steadyhand");
  app.set_version_flag("--version", "steadyhand " + version);
  app.require_subcommand(0, 1);
  Invocation call;
  call.mcp.version = version;
  AddDemo(app, call);
  AddUp(app, call);
  AddRun(app, call);
  AddDriveCommands(app, call);
  AddMcp(app, call);
  AddListCommands(app, call);
  AddReviewCommands(app, call);
  AddCustodyCommands(app, call);
  AddHistoryCommands(app, call);
  AddSessionCommands(app, call);
  AddQueueCommands(app, call);
  AddEvidenceCommands(app, call);
  AddKeyCommands(app, call);
  AddDoctor(app, call);
  for (CLI::App* command : app.get_subcommands({})) command->group("Commands");
  // Last, or the commands would inherit it.
  app.footer(help::kMain);
  // CLI11 takes them from the back.
  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) arguments.push_back(Shield(argv[i]));
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::kSucceeded;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(std::string(error.what()) + "\nSee --help.");
  }
  if (!app.get_subcommands().empty()) return call.outcome;
  std::cerr << app.help();
  return ExitCode::kBadInput;
}

}  // namespace steadyhand::cli
