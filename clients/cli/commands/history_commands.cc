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

  CLI::App& exchange =
      *app.add_subcommand("exchange", "Save the exact request and reply of a model call");
  AddSession(exchange, call.control.session)->required();
  AddNumber(exchange, "--step", call.exchange.step, INT32_MAX, "The call that began this step");
  AddNumber(exchange, "--event", call.exchange.sequence, INT64_MAX,
            "The call with this sequence number, such as one that failed");
  AddValue(exchange, "--output", "DIR", call.exchange.folder, "Where to save them")->required();
  exchange.footer(help::kExchange)->callback([&] {
    call.Finish(SaveExchange(call.history, call.control.session, call.exchange));
  });

  for (CLI::App* command : {&sessions, &history, &exchange}) {
    AddRecorderFlags(*command, call.history);
  }
  for (CLI::App* command : {&sessions, &history}) {
    command->add_flag("--json", call.history.json, "Print one proto JSON object a line");
  }
}

}  // namespace steadyhand::cli
