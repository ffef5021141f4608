#include "clients/cli/commands/flags.h"

#include "clients/cli/word_reader.h"
#include "services/lib/base/duration.h"

namespace steadyhand::cli {
namespace {

std::string CheckScreen(const std::string& text) {
  std::pair<int, int> sides;
  const bool valid = ParsePair(text, 'x', sides) && sides.first > 0 && sides.second > 0;
  return valid ? "" : "expected a size such as 1280x800, found " + Quote(text);
}

}  // namespace

std::string CheckText(const std::string& text) {
  return ToValidUtf8(text) == text ? "" : "not valid UTF-8";
}

std::string CheckFilled(const std::string& text) { return text.empty() ? "must not be empty" : ""; }

std::string Shield(std::string argument) {
  if (argument.starts_with('[') && argument.ends_with(']')) argument += '\0';
  return argument;
}

std::string Unshield(std::string argument) {
  if (argument.ends_with('\0')) argument.pop_back();
  return argument;
}

CLI::Option* AddSwitch(CLI::App& command, const std::string& name, bool& value,
                       const std::string& help) {
  return command.add_flag(name, value, help)->disable_flag_override();
}

CLI::Option* AddDuration(CLI::App& command, const std::string& name, absl::Duration& time,
                         const std::string& help) {
  const auto store = [&time, name](const std::string& text) {
    time = DurationFromText(text).value_or(absl::ZeroDuration());
    if (time > absl::ZeroDuration()) return;
    throw CLI::ValidationError(name, "expected a duration such as 90s or 5m, found " + Quote(text));
  };
  const bool has_default = time > absl::ZeroDuration() && time != absl::InfiniteDuration();
  const std::string usual = has_default ? " (default " + absl::FormatDuration(time) + ")" : "";
  return command.add_option_function<std::string>(name, store, help + usual)->type_name("DURATION");
}

CLI::Option* AddSession(CLI::App& command, std::string& session) {
  return AddText(command, "SESSION", "", session, "sessions/ID, or ID");
}

void AddSpecFlags(CLI::App& command, SpecFlags& spec) {
  AddValue(command, "-f,--file", "SPEC", spec.file, "A session's spec in YAML or JSON; - is stdin");
  AddText(command, "--model", "ID", spec.model, "The model (default: the planner's)");
  AddText(command, "--tools", "LIST", spec.tools,
          "Any of computer (the default), browser, targets, clipboard, shell, editor")
      ->delimiter(',');
  AddText(command, "--instructions", "TEXT", spec.instructions,
          "Standing instructions for the model");
  AddNumber(command, "--max-steps", spec.max_steps, kMostSteps,
            "The most model replies (default 100)");
  AddText(command, "--label", "KEY=VALUE", spec.labels, "Tag the session; repeatable");
  command.add_flag("--no-verify", spec.no_verify, "Take the model's word that it is done");
  AddValue(command, "--input", "PATH=@FILE", spec.inputs,
           "Put FILE on the desktop at PATH; repeatable");
  AddText(command, "--output", "PATH", spec.outputs, "Keep that file of the desktop's; repeatable");
  AddText(command, "--secret", "NAME[=@FILE]", spec.secrets, "A value to type unseen; repeatable");
  AddText(command, "--pool", "NAME", spec.pool, "The pool of desktops (default: the first)");
  AddText(command, "--app", "COMMAND", spec.applications, "Start it on the desktop; repeatable");
  AddText(command, "--base-url", "URL", spec.base_url, "Add the browser, with paths put after URL");
  AddText(command, "--entry-url", "URL", spec.entry_url,
          "Add the browser, open at this URL or path");
  AddText(command, "--viewport", "WxH", spec.viewport, "Add the browser, with pages of this size")
      ->check(CheckScreen);
  AddText(command, "--browser-allow", "LIST", spec.optional_browser_actions,
          "Add the browser, with any of upload,run_script,read_console,read_network")
      ->delimiter(',');
}

void AddRoutineFlags(CLI::App& command, SpecFlags& spec) {
  AddText(command, "--routine", "NAME[@VERSION]", spec.routine, "Replay it, in place of a task");
  AddText(command, "--value", "NAME=VALUE", spec.values,
          "For a parameter of the routine; repeatable");
  AddDuration(command, "--patience", spec.patience,
              "How long each of its steps waits for its screen (default 10s)");
}

void AddReconnect(CLI::App& command, absl::Duration& time) {
  const auto store = [&time](const std::string& text) {
    time = DurationFromText(text).value_or(-absl::InfiniteDuration());
    if (time >= absl::ZeroDuration()) return;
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

void AddRecorderFlags(CLI::App& command, HistoryOptions& options) {
  AddDir(command, options.location);
  command.add_flag("--local", options.local,
                   "Use what `run --local` kept, or with --dir a stopped stack's history");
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

}  // namespace steadyhand::cli
