#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddCustodyCommands(CLI::App& app, Invocation& call) {
  CustodyOptions& options = call.custody;
  const auto add = [&](const std::string& name, const std::string& help, const char* footer,
                       absl::Status (*perform)(const CustodyOptions&)) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help)->footer(footer);
    return *command.callback([&call, perform] { call.Finish(perform(call.custody)); });
  };
  CLI::App& retention = add("retention", "Show or set how long the record is kept",
                            help::kRetention, ShowOrSetRetention);
  AddText(retention, "--images", "TIME", options.images,
          "For screenshots: such as 30d, or forever");
  AddText(retention, "--events", "TIME", options.events, "Likewise for whole sessions");
  AddSwitch(retention, "--yes", options.yes, "Do not ask before shortening either");

  CLI::App& hold = add("hold", "Keep sessions from being deleted", help::kHold, SetLegalHold);
  AddSession(hold, options.session);
  AddSwitch(hold, "--all", options.all, "Every session of the tenant, also later ones");
  AddSwitch(hold, "--release", options.release, "Lift the legal hold instead of placing it");

  CLI::App& erase = add("delete", "Delete a session for good", help::kDelete, DeleteSession);
  AddSession(erase, options.session)->required();
  AddSwitch(erase, "--yes", options.yes, "Do not ask first");

  for (CLI::App* command : {&hold, &erase}) {
    AddText(*command, "--reason", "TEXT", options.reason, "Why; the ledger keeps it for good");
  }
  for (CLI::App* command : {&retention, &hold, &erase}) {
    AddRequestId(*command, options.request_id);
    AddRecorderFlags(*command, options);
    command->add_flag("--json", options.json, "Print the answer as proto JSON");
  }
}

}  // namespace steadyhand::cli
