#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddMcp(CLI::App& app, Invocation& call) {
  constexpr int kMostDesktops = 64;
  mcp::Options& options = call.mcp;
  CLI::App& command = *app.add_subcommand("mcp", "Give an MCP client a desktop, or take its tasks");
  AddValue(command, "--only", "KIND", options.only, "Offer only these tools")
      ->transform(CLI::IsMember({"desktop", "tasks"}, CLI::ignore_case));
  AddDuration(command, "--wait", options.wait, "The longest that one tool call waits");
  AddDuration(command, "--idle", options.spec.max_idle, "Free the desktop after this long unused");
  AddSpecFlags(command, options.spec);
  CLI::Option* local =
      command.add_flag("--local", options.local, "Start a stack on the first call");
  AddNumber(command, "--executors", options.stack.executors, kMostDesktops,
            "How many desktops (default 2)")
      ->needs(local);
  for (CLI::Option* flag : AddStackFlags(command, options.stack)) flag->needs(local);
  AddDir(command, options.location)->excludes(local);
  command.footer(help::kMcp)->callback([&] { call.Finish(mcp::Serve(call.mcp)); });
}

}  // namespace steadyhand::cli
