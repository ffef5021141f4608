#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {

void AddHistoryCommands(CLI::App& app, Invocation& call) {
  CLI::App& sessions = *app.add_subcommand("sessions", "List sessions, newest first");
  AddText(sessions, "--label", "KEY=VALUE", call.control.labels, "Only those with it; repeatable");
  AddNumber(sessions, "--limit", call.limit, size_t{1'000'000}, "At most this many");
  sessions.footer(help::kSessions)->callback([&] {
    call.Finish(ListSessions(call.history, call.control.labels, call.limit));
  });

  CLI::App& history = *app.add_subcommand("history", "Show one session's events");
  AddText(history, "SESSION", "", call.control.session, "sessions/ID, or ID")->required();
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
