#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/filter_flags.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"
#include "clients/cli/records/failures.h"
#include "clients/cli/records/totals.h"

namespace steadyhand::cli {
namespace {

CLI::App& AddList(CLI::App& app, const std::string& name, const std::string& help,
                  ListOptions& options) {
  CLI::App& command = *app.add_subcommand(name, help);
  AddRecorderFlags(command, options);
  command.add_flag("--json", options.json, "Print one proto JSON object a line")
      ->excludes(command.add_flag("--csv", options.csv, "Print CSV, with a line of column names"));
  return command;
}

}  // namespace

void AddListCommands(CLI::App& app, Invocation& call) {
  CLI::App& sessions = AddList(app, "sessions", "List sessions, newest first", call.list);
  sessions.footer(help::kSessions)->callback([&] {
    call.Finish(ListSessions(call.list, call.filter, call.most_sessions));
  });

  CLI::App& totals = AddList(app, "totals", "Sum up the sessions that have ended", call.list);
  AddText(totals, "--by", "WHAT", call.totals_by, "day, model or label:KEY (default: one total)");
  AddBasicFilterFlags(totals, call.filter);
  totals.footer(help::kTotals)->callback([&] {
    call.Finish(ListTotals(call.list, call.filter, call.totals_by));
  });

  CLI::App& failures = AddList(app, "failures", "Group failures by reason and goal", call.list);
  AddNumber(failures, "--limit", call.most_failures, kMostFailuresGrouped,
            "Group only the newest so many sessions (default 1000)");
  failures.footer(help::kFailures)->callback([&] {
    call.Finish(ListFailures(call.list, call.filter, call.most_failures));
  });

  CLI::App& review = AddList(app, "review", "List the sessions that are in doubt", call.list);
  review.callback([&] { call.Finish(ListDoubts(call.list, call.filter, call.most_sessions)); });

  for (CLI::App* command : {&sessions, &review}) {
    AddNumber(*command, "--limit", call.most_sessions, size_t{1'000'000}, "At most this many");
  }
  for (CLI::App* command : {&sessions, &failures, &review}) AddFilterFlags(*command, call.filter);
}

void AddHistoryCommands(CLI::App& app, Invocation& call) {
  CLI::App& history = AddList(app, "history", "Show one session's events", call.list);
  AddSession(history, call.story.session)->required();
  AddText(history, "--kind", "LIST", call.story.kinds,
          "List only events of these kinds, such as batch_refused,wait_ended")
      ->delimiter(',');
  AddScreenshots(history, call.story.screenshots);
  AddSaveOutputs(history, call.story.outputs);
  history.footer(help::kHistory)->callback([&] {
    call.Finish(ShowHistory(call.list, call.story));
  });

  CLI::App& exchange =
      *app.add_subcommand("exchange", "Save the exact request and reply of a model call");
  AddSession(exchange, call.exchange.session)->required();
  AddNumber(exchange, "--step", call.exchange.step, INT32_MAX, "The call that began this step");
  AddNumber(exchange, "--event", call.exchange.sequence, INT64_MAX,
            "The call with this sequence number, such as one that failed");
  AddValue(exchange, "--output", "DIR", call.exchange.folder, "Where to save them")->required();
  AddRecorderFlags(exchange, call.history);
  exchange.footer(help::kExchange)->callback([&] {
    call.Finish(SaveExchange(call.history, call.exchange));
  });
}

}  // namespace steadyhand::cli
