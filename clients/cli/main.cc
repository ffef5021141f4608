#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <grpc/support/log.h>

#include "clients/cli/control.h"
#include "clients/cli/demo.h"
#include "clients/cli/doctor.h"
#include "clients/cli/help.h"
#include "clients/cli/history.h"
#include "clients/cli/keys.h"
#include "clients/cli/run.h"
#include "clients/cli/terminal.h"
#include "clients/cli/up.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {
namespace {

constexpr int kMaxReplicas = 64;

// What the flags are parsed into, and the outcome of the command that they name.
struct Invocation {
  DemoOptions demo;
  RunOptions run;
  local::Stack::Options up;
  HistoryOptions history;
  ControlOptions control;
  KeyOptions keys;
  DoctorOptions doctor;
  std::string screenshots;
  std::string outputs;
  size_t limit = 0;
  absl::StatusOr<ExitCode> outcome = ExitCode::kSucceeded;

  void Finish(const absl::Status& status) {
    if (!status.ok()) outcome = status;
  }
};

std::string CheckText(const std::string& text) {
  return ToValidUtf8(text) == text ? "" : "not valid UTF-8";
}

// An unset shell variable must not pass for a flag that was left out.
std::string CheckFilled(const std::string& text) { return text.empty() ? "must not be empty" : ""; }

std::string CheckScreen(const std::string& text) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(text, absl::MaxSplits('x', 1));
  int width = 0;
  int height = 0;
  const bool valid = absl::SimpleAtoi(sides.first, &width) &&
                     absl::SimpleAtoi(sides.second, &height) && width > 0 && height > 0;
  return valid ? "" : "expected a size such as 1280x800, found " + Quote(text);
}

template <typename Value>
CLI::Option* AddValue(CLI::App& command, const std::string& name, const std::string& type,
                      Value& value, const std::string& help) {
  return command.add_option(name, value, help)
      ->type_name(type)
      ->allow_extra_args(false)
      ->check(CheckFilled);
}

template <typename Value>
CLI::Option* AddText(CLI::App& command, const std::string& name, const std::string& type,
                     Value& value, const std::string& help) {
  return AddValue(command, name, type, value, help)->check(CheckText);
}

// In decimal: CLI11 alone would read "010" as eight.
template <typename Integer>
CLI::Option* AddNumber(CLI::App& command, const std::string& name, Integer& value, Integer most,
                       const std::string& help) {
  const auto store = [&value, name, most](const std::string& text) {
    if (absl::SimpleAtoi(text, &value) && value >= 1 && value <= most) return;
    throw CLI::ValidationError(
        name, absl::StrCat("expected a number from 1 to ", most, ", found ", Quote(text)));
  };
  return command.add_option_function<std::string>(name, store, help)->type_name("N");
}

void AddReconnect(CLI::App& command, absl::Duration& time) {
  const auto store = [&time](const std::string& text) {
    if (absl::ParseDuration(text, &time) && time >= absl::ZeroDuration()) return;
    throw CLI::ValidationError("--reconnect", "expected a duration such as 90s or 5m");
  };
  command
      .add_option_function<std::string>(
          "--reconnect", store,
          "How long to try to reach a lost planner (default " + absl::FormatDuration(time) + ")")
      ->type_name("DURATION");
}

CLI::Option* AddDir(CLI::App& command, Location& location) {
  return AddValue(command, "--dir", "DIR", location.dir, "Use the stack that `up` runs in DIR");
}

void AddRequestId(CLI::App& command, std::string& id) {
  AddText(command, "--request-id", "ID", id, "Makes it safe to repeat this command");
}

void AddScreenshots(CLI::App& command, std::string& folder) {
  AddValue(command, "--screenshots", "DIR", folder, "Save the session's frames there as PNG files");
}

void AddSaveOutputs(CLI::App& command, std::string& folder) {
  AddValue(command, "--save-outputs", "DIR", folder, "Save the session's output files there");
}

std::vector<CLI::Option*> AddStackFlags(CLI::App& command, local::Stack::Options& stack) {
  return {AddValue(command, "--screen", "WxH", stack.screen,
                   "The desktop's size (default " + stack.screen + ")")
              ->check(CheckScreen),
          AddValue(command, "--config", "FILE", stack.config, "The planner's configuration")
              ->check(CLI::Validator(CLI::ExistingFile).description("")),
          AddValue(command, "--share", "DIR", stack.shared_folders,
                   "Keep a folder visible to the desktop; repeatable")
              ->check(CLI::Validator(CLI::ExistingDirectory).description(""))};
}

void AddDemo(CLI::App& app, Invocation& call) {
  CLI::App& demo = *app.add_subcommand("demo", "Fill in a sample form, against a stand-in model");
  demo.add_flag("--live", call.demo.live, "Use your key and a real model, under a spending cap");
  AddScreenshots(demo, call.demo.screenshots);
  demo.callback([&] { call.outcome = Demo(call.demo); });
}

void AddUp(CLI::App& app, Invocation& call) {
  CLI::App& up = *app.add_subcommand("up", "Run a local stack in the foreground");
  AddValue(up, "--dir", "DIR", call.up.dir, "Where it keeps its data and logs")->required();
  AddNumber(up, "--executors", call.up.executors, kMaxReplicas, "How many desktops (default 1)");
  AddNumber(up, "--planners", call.up.planners, kMaxReplicas, "How many planners (default 1)");
  AddStackFlags(up, call.up);
  up.footer(help::kUp)->callback([&] { call.Finish(Up(call.up)); });
}

void AddRun(CLI::App& app, Invocation& call) {
  constexpr int kMostSteps = 10'000;
  CLI::App& run = *app.add_subcommand("run", "Create a session and show its steps live");
  SpecFlags& spec = call.run.spec;
  AddText(run, "TASK", "", spec.task, "What to do, in words");
  AddValue(run, "-f,--file", "SPEC", spec.file, "A session's spec in YAML or JSON; - is stdin");
  AddText(run, "--model", "ID", spec.model, "The model (default: the planner's)");
  AddText(run, "--tools", "LIST", spec.tools, "Any of computer,shell,editor (default computer)")
      ->delimiter(',');
  AddText(run, "--instructions", "TEXT", spec.instructions, "Standing instructions for the model");
  AddNumber(run, "--max-steps", spec.max_steps, kMostSteps, "The most model replies (default 100)");
  AddText(run, "--label", "KEY=VALUE", spec.labels, "Tag the session; repeatable");
  run.add_flag("--no-verify", spec.no_verify, "Take the model's word that it is done");
  AddValue(run, "--input", "PATH=@FILE", spec.inputs,
           "Put FILE on the desktop at PATH; repeatable");
  AddText(run, "--output", "PATH", spec.outputs, "Keep that file of the desktop's; repeatable");
  AddSaveOutputs(run, call.run.outputs);
  AddText(run, "--secret", "NAME[=@FILE]", spec.secrets, "A value to type unseen; repeatable");
  AddRequestId(run, call.run.request_id);
  AddScreenshots(run, call.run.screenshots);
  AddReconnect(run, call.run.reconnect_time);
  run.add_flag("--json", call.run.json, "Print only the final session, as proto JSON");
  run.add_flag("--dry-run", call.run.dry_run, "Print the spec as proto JSON, and run nothing");
  CLI::Option* local =
      run.add_flag("--local", call.run.local, "Start a stack for this run, and keep its history");
  for (CLI::Option* flag : AddStackFlags(run, call.run.stack)) flag->needs(local);
  AddDir(run, call.run.location)->excludes(local);
  run.footer(help::kRun)->callback([&] { call.outcome = Run(call.run); });
}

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

void AddSessionCommands(CLI::App& app, Invocation& call) {
  ControlOptions& options = call.control;
  const auto add_session = [&](CLI::App& command) {
    return AddText(command, "SESSION", "", options.session, "sessions/ID, or ID");
  };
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
  respond.add_flag("--yes", options.yes, "Approve, confirm or go on")
      ->disable_flag_override()
      ->excludes(
          respond.add_flag("--no", options.no, "Refuse, deny or end")->disable_flag_override());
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
  AddControl(app, call, "pools", "List the pools and their executors", ListPools);
  CLI::App& request = AddControl(app, call, "request", "Show what a request did", LookUpRequest);
  AddText(request, "ID", "", options.request_id, "The request's id")->required();
  request.footer(help::kRequest);
}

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

void AddDoctor(CLI::App& app, Invocation& call) {
  CLI::App& doctor = *app.add_subcommand("doctor", "Say what is wrong with a set-up");
  CLI::Option* dir = AddDir(doctor, call.doctor.location);
  doctor.add_flag("--local", call.doctor.local, "Check that this machine can run a local stack")
      ->excludes(dir);
  doctor.footer(help::kDoctor)->callback([&] { call.outcome = Doctor(call.doctor); });
}

// Parses the flags, and runs the command that they name.
absl::StatusOr<ExitCode> Invoke(int argc, char** argv) {
  CLI::App app("Steadyhand lets a model operate a desktop, and keeps the record.", "steadyhand");
  app.set_version_flag("--version", "steadyhand " STEADYHAND_VERSION);
  app.require_subcommand(0, 1);
  Invocation call;
  AddDemo(app, call);
  AddUp(app, call);
  AddRun(app, call);
  AddHistoryCommands(app, call);
  AddSessionCommands(app, call);
  AddQueueCommands(app, call);
  AddKeyCommands(app, call);
  AddDoctor(app, call);
  for (CLI::App* command : app.get_subcommands({})) command->group("Commands");
  // Last, or the commands would inherit it.
  app.footer(help::kMain);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::kSucceeded;
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(absl::StrCat(error.what(), "\nSee --help."));
  }
  if (!app.get_subcommands().empty()) return call.outcome;
  std::cerr << app.help();
  return ExitCode::kBadInput;
}

ExitCode Main(int argc, char** argv) {
  // gRPC would log each failed handshake, whose cause our own error gives once.
  if (Variable("GRPC_VERBOSITY").empty()) gpr_set_log_function([](gpr_log_func_args*) {});
  const absl::StatusOr<ExitCode> outcome = Invoke(argc, argv);
  const bool written = static_cast<bool>(std::cout.flush());
  if (!outcome.ok()) {
    Note(absl::StrCat("steadyhand: ", outcome.status().message()));
    if (ReasonOf(outcome.status()) == reasons::kKeyMissing) Note("Set STEADYHAND_API_KEY.");
    return ExitCodeOf(outcome.status());
  }
  if (written) return *outcome;
  Note("steadyhand: cannot write to standard output");
  return ExitCode::kFailed;
}

}  // namespace
}  // namespace steadyhand::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(steadyhand::cli::Main(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "steadyhand: " << error.what() << '\n';
    return static_cast<int>(steadyhand::cli::ExitCode::kFailed);
  }
}
