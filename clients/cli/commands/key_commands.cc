#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddKeyCommands(CLI::App& app, Invocation& call) {
  KeyOptions& options = call.keys;
  CLI::App& keys = *app.add_subcommand("keys", "Make, list and revoke API keys");
  const auto add = [&](const std::string& name, const std::string& help,
                       absl::Status (*perform)(const KeyOptions&)) -> CLI::App& {
    CLI::App& command = *keys.add_subcommand(name, help);
    AddDir(command, options.location);
    command.add_flag("--json", options.json, "Print the answer as proto JSON");
    return *command.callback([&call, perform] { call.Finish(perform(call.keys)); });
  };
  CLI::App& create = add("create", "Make a key, and print it this once", CreateKey);
  AddText(create, "--tenant", "NAME", options.tenant,
          "Whose sessions it works with (default yours)");
  AddText(create, "--owner", "NAME", options.owner, "Who uses it, for the record")->required();
  AddText(create, "--roles", "LIST", options.roles, "Any of run,read,approve,audit,admin")
      ->delimiter(',')
      ->required();
  AddText(create, "--expires", "DURATION", options.expires, "How long it works (default 90d)");
  AddRequestId(create, options.request_id);

  AddText(add("list", "List keys, newest first", ListKeys), "--tenant", "NAME", options.tenant,
          "Only this tenant's");

  CLI::App& revoke = add("revoke", "End a key for good", RevokeKey);
  AddText(revoke, "KEY", "", options.name, "keys/ID, or ID")->required();
  AddRequestId(revoke, options.request_id);
  keys.require_subcommand(1)->footer(help::kKeys);
}

}  // namespace steadyhand::cli
