#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddHistoryCommands(CLI::App& app, Invocation& call) {
  CLI::App& sessions = *app.add_subcommand("sessions", "List sessions, newest first");
  AddText(sessions, "--label", "KEY=VALUE", call.filter.labels, "Only those with it; repeatable");
  AddText(sessions, "--state", "LIST", call.filter.states,
          "Any of queued,running,waiting,succeeded,failed,cancelled")
      ->delimiter(',');
  AddText(sessions, "--creator", "NAME", call.filter.creator, "Only those of this key's owner");
  AddNumber(sessions, "--limit", call.filter.limit, size_t{1'000'000}, "At most this many");
  sessions.footer(help::kSessions)->callback([&] {
    call.Finish(ListSessions(call.history, call.filter));
  });

  CLI::App& history = *app.add_subcommand("history", "Show one session's events");
  AddSession(history, call.control.session)->required();
  AddScreenshots(history, call.screenshots);
  AddSaveOutputs(history, call.outputs);
  history.footer(help::kHistory)->callback([&] {
    call.Finish(ShowHistory(call.history, call.control.session, call.screenshots, call.outputs));
  });

  for (CLI::App* command : {&sessions, &history}) {
    AddDir(*command, call.history.location);
    command->add_flag("--local", call.history.local,
                      "Read what `run --local` kept, or with --dir a stopped stack's history");
    command->add_flag("--json", call.history.json, "Print one proto JSON object a line");
  }
}

}  // namespace steadyhand::cli
