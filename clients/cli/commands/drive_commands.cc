#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {
namespace {

constexpr int kMostActions = 64;

CLI::App& AddTurn(CLI::App& parent, const std::string& name, const std::string& help,
                  TurnOptions& options) {
  CLI::App& command = *parent.add_subcommand(name, help);
  AddSession(command, options.session)->required();
  AddDir(command, options.location);
  AddRequestId(command, options.request_id);
  AddDuration(command, "--timeout", options.timeout, "Stop waiting for the answer after this long");
  AddReconnect(command, options.reconnect_time);
  command.add_flag("--json", options.json, "Print the answer as proto JSON");
  return command;
}

void AddActions(CLI::App& command, ActOptions& options, const std::string& request) {
  AddText(command, "ACTIONS", "", options.words, "Such as: click 640,400 type hello key Return")
      ->allow_extra_args();
  AddValue(command, "-f,--file", "FILE", options.file, request + " in YAML or JSON; - is stdin");
}

void AddOpen(CLI::App& app, Invocation& call) {
  OpenOptions& options = call.open;
  CLI::App& open = *app.add_subcommand("open", "Create a session that you drive, call by call");
  AddText(open, "TASK", "", options.spec.task, "What it is for; with --predict, the first goal");
  open.add_flag("--predict", options.predict, "For `predict`, on your own screen");
  AddDuration(open, "--idle", options.spec.max_idle, "End it after this long without a call");
  AddSpecFlags(open, options.spec);
  AddRequestId(open, options.request_id);
  AddDir(open, options.location);
  open.add_flag("--json", options.json, "Print the session as proto JSON");
  open.footer(help::kOpen)->callback([&] { call.Finish(OpenSession(call.open)); });
}

void AddAct(CLI::App& app, Invocation& call) {
  ActOptions& options = call.act;
  CLI::App& act = AddTurn(app, "act", "Send your own actions to an open session", options.turn);
  AddActions(act, options, "An ActRequest");
  AddText(act, "--note", "TEXT", options.note, "Why, for the record");
  AddValue(act, "--screenshot", "FILE", options.screenshot, "Save the screen afterwards, as PNG");
  AddValue(act, "--seen", "FILE", options.seen,
           "Refuse the input if its target has changed since this --screenshot");
  AddText(act, "--scene", "ID", options.scene,
          "Refuse the first cell or text if this observed scene has changed");
  AddValue(act, "--own-screen", "FILE", options.own_screen,
           "In a predict session: your screen now, as PNG or JPEG; - is stdin");
  CLI::Option* done = act.add_flag("--done", options.done, "The goal is then reached: grade it");
  AddText(act, "--summary", "TEXT", options.summary, "The session's result")->needs(done);
  AddText(act, "--check-file", "PATH[=TEXT]", options.file_checks,
          "It must exist, and hold just TEXT; repeatable")
      ->needs(done);
  AddText(act, "--check-command", "COMMAND", options.command_checks,
          "It must exit with 0; repeatable")
      ->needs(done);
  act.footer(help::kAct)->callback([&] { call.outcome = Act(call.act); });
}

void AddScreenshot(CLI::App& app, Invocation& call) {
  ScreenshotOptions& options = call.screenshot;
  CLI::App& shot = *app.add_subcommand("screenshot", "Save the screen of any session's desktop");
  AddSession(shot, options.session)->required();
  AddValue(shot, "FILE", "", options.file, "Where to save it; - is stdout")->required();
  AddDuration(shot, "--timeout", options.timeout, "How long to wait for it to have a desktop");
  AddDir(shot, options.location);
  shot.add_flag("--json", options.json, "Print the frame as proto JSON, without its image");
  shot.footer(help::kScreenshot)->callback([&] { call.Finish(SaveScreenshot(call.screenshot)); });
}

void AddPredict(CLI::App& app, Invocation& call) {
  PredictOptions& options = call.predict;
  CLI::App& predict = AddTurn(app, "predict", "Ask what to do on your own screen", options.turn);
  AddValue(predict, "SCREENSHOT", "", options.screenshot, "A PNG or JPEG; - is stdin")->required();
  AddText(predict, "INSTRUCTION", "", options.instruction, "The next goal, or else a message");
  predict.add_flag("--last-goal", options.last_goal, "End the session once the goal is reached");
  predict.add_flag("--verify-only", options.verify_only, "Only ask whether it holds");
  CLI::Option* failed = AddNumber(predict, "--failed", options.failed, kMostActions,
                                  "The last answer's action, from 1, at which you had to stop");
  AddText(predict, "--failure", "TEXT", options.failure, "Why")->needs(failed);
  predict.footer(help::kPredict)->callback([&] { call.outcome = Predict(call.predict); });
}

void AddControls(CLI::App& app, Invocation& call) {
  ActOptions& options = call.act;
  CLI::App& controls =
      *app.add_subcommand("controls", "Take a session's desktop, and hand it back");
  controls.footer(help::kControls);
  AddTurn(controls, "take", "Pause the session, and get its desktop", options.turn).callback([&] {
    call.outcome = TakeControls(call.act);
  });
  CLI::App& input = AddTurn(controls, "input", "Click and type there", options.turn);
  AddActions(input, options, "A SendInputRequest");
  input.callback([&] { call.outcome = SendInput(call.act); });
  CLI::App& back = AddTurn(controls, "return", "Let the session go on", options.turn);
  AddText(back, "--note", "TEXT", options.note, "What to tell the model");
  back.callback([&] { call.outcome = ReturnControls(call.act); });
  controls.require_subcommand(1);
}

}  // namespace

void AddDriveCommands(CLI::App& app, Invocation& call) {
  AddOpen(app, call);
  AddAct(app, call);
  AddScreenshot(app, call);
  AddPredict(app, call);
  AddControls(app, call);
}

}  // namespace steadyhand::cli
