#include "clients/cli/commands/invoke.h"

#include <algorithm>
#include <iostream>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

namespace {

std::vector<std::string> ArgumentsToParse(int argc, char** argv) {
  std::vector<std::string> arguments;
  bool flags_ended = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    flags_ended = flags_ended || word == "--";
    // After "--note=", CLI11 would take the next word for the value, even if that is "--dry-run".
    if (!flags_ended && word.starts_with("--") && word.find('=') == word.size() - 1) {
      arguments.insert(arguments.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      arguments.push_back(Shield(word));
    }
  }
  // CLI11 takes them from the back.
  std::ranges::reverse(arguments);
  return arguments;
}

}  // namespace

absl::StatusOr<ExitCode> Invoke(int argc, char** argv, const std::string& version) {
  CLI::App app("Steadyhand lets a model operate a desktop, and keeps the record.", "steadyhand");
  app.set_version_flag("--version", "steadyhand " + version);
  app.require_subcommand(0, 1);
  Invocation call;
  call.mcp.version = version;
  AddDemo(app, call);
  AddUp(app, call);
  AddRun(app, call);
  AddBatch(app, call);
  AddRoutineCommands(app, call);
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
  std::vector<std::string> arguments = ArgumentsToParse(argc, argv);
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
