#include <limits>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {
namespace {

CLI::App& AddControl(CLI::App& app, Invocation& call, const std::string& name,
                     const std::string& help, absl::Status (*perform)(const ControlOptions&)) {
  CLI::App& command = *app.add_subcommand(name, help);
  AddDir(command, call.control.location);
  command.add_flag("--json", call.control.json, "Print the answer as proto JSON");
  return *command.callback([&call, perform] { call.Finish(perform(call.control)); });
}

std::vector<CLI::Option*> AddSelector(CLI::App& command, ControlOptions& options) {
  AddRequestId(command, options.request_id);
  return {AddText(command, "--pool", "NAME", options.pool, "The sessions of this pool"),
          AddText(command, "--label", "KEY=VALUE", options.labels, "Those with it; repeatable")};
}

}  // namespace

void AddSessionCommands(CLI::App& app, Invocation& call) {
  ControlOptions& options = call.control;
  const auto add_session = [&](CLI::App& command) { return AddSession(command, options.session); };
  add_session(AddControl(app, call, "get", "Show where a session stands", GetSession))->required();

  CLI::App& watch = *app.add_subcommand("watch", "Show a session's steps, live until it ends");
  add_session(watch)->required();
  AddDir(watch, options.location);
  AddReconnect(watch, options.reconnect_time);
  watch.add_flag("--json", options.json, "Print only the final session, as proto JSON");
  watch.footer(help::kWatch)->callback([&] { call.outcome = WatchSession(call.control); });

  CLI::App& respond = AddControl(app, call, "respond", "Give a session what it waits for", Respond);
  add_session(respond)->required();
  AddNumber(respond, "WAIT", options.wait_id, std::numeric_limits<int64_t>::max(),
            "The wait's number, which `get` shows")
      ->required();
  AddSwitch(respond, "--yes", options.yes, "Approve, confirm or go on")
      ->excludes(AddSwitch(respond, "--no", options.no, "Refuse, deny or end"));
  AddText(respond, "--text", "TEXT", options.text, "The answer, the tool's result, or a remark");
  AddText(respond, "--goal", "TASK", options.goals, "A follow-up goal; repeatable");
  AddValue(respond, "-f,--file", "FILE", options.response_file,
           "A Response in YAML or JSON; - is stdin");
  AddRequestId(respond, options.request_id);
  respond.footer(help::kRespond);

  CLI::App& send = AddControl(app, call, "send", "Tell a session's model something", SendMessage);
  add_session(send)->required();
  AddText(send, "TEXT", "", options.text, "The message")->required();
  AddRequestId(send, options.request_id);

  CLI::App& cancel = AddControl(app, call, "cancel", "Stop one session, or many", CancelSessions);
  CLI::Option* session = add_session(cancel);
  for (CLI::Option* flag : AddSelector(cancel, options)) flag->excludes(session);
  AddText(cancel, "--reason", "TEXT", options.reason, "For the record");
  cancel.footer(help::kCancel);
}

void AddQueueCommands(CLI::App& app, Invocation& call) {
  constexpr int kMostFailures = 1'000'000;
  ControlOptions& options = call.control;
  CLI::App& pause = AddControl(app, call, "pause", "Keep queued sessions waiting", PauseQueue);
  AddSelector(pause, options);
  AddText(pause, "--reason", "TEXT", options.reason, "Shown by `brakes`");
  AddNumber(pause, "--after-failures", options.after_failures, kMostFailures,
            "Not now, but whenever this many fail in a row");
  pause.footer(help::kPause);

  CLI::App& resume = AddControl(app, call, "resume", "Let them start again", ResumeQueue);
  AddSelector(resume, options);
  resume.add_flag("--disarm", options.disarm, "Also drop its --after-failures");
  resume.footer(help::kResume);

  AddControl(app, call, "brakes", "List what is paused or armed to pause", ListBrakes);
  AddControl(app, call, "pools", "List the pools and their executors", ListPools)
      .footer(help::kPools);
  CLI::App& request = AddControl(app, call, "request", "Show what a request did", LookUpRequest);
  AddText(request, "ID", "", options.request_id, "The request's id")->required();
  request.footer(help::kRequest);
}

}  // namespace steadyhand::cli
