#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "clients/cli/options.h"
#include "clients/cli/recorders.h"
#include "clients/cli/spec.h"
#include "services/lib/base/text.h"
#include "services/local/stack/stack.h"

// The kinds of flag, and the flags that several commands have.
namespace steadyhand::cli {

inline constexpr int kMostSteps = 10'000;

// These return what is wrong with a value, or nothing.
std::string CheckText(const std::string& text);
// An unset shell variable must not pass for a flag that was left out.
std::string CheckFilled(const std::string& text);

// CLI11 takes a repeatable argument such as "[a,b]" for a list, and drops its brackets. This marks
// such an argument with a byte that none can hold, which `AddValue` removes again.
std::string Shield(std::string argument);
std::string Unshield(std::string argument);

template <typename Value>
CLI::Option* AddValue(CLI::App& command, const std::string& name, const std::string& type,
                      Value& value, const std::string& help) {
  return command.add_option(name, value, help)
      ->type_name(type)
      ->allow_extra_args(false)
      ->transform(Unshield)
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

// A flag that takes no value, so that "--posted=false" cannot be taken for either.
CLI::Option* AddSwitch(CLI::App& command, const std::string& name, bool& value,
                       const std::string& help);

// Above zero. The help names the default, if `time` holds one.
CLI::Option* AddDuration(CLI::App& command, const std::string& name, absl::Duration& time,
                         const std::string& help);

CLI::Option* AddSession(CLI::App& command, std::string& session);
// All but the task.
void AddSpecFlags(CLI::App& command, SpecFlags& spec);
void AddRoutineFlags(CLI::App& command, SpecFlags& spec);
void AddReconnect(CLI::App& command, absl::Duration& time);
CLI::Option* AddDir(CLI::App& command, Location& location);
// --dir and --local, for a command that needs only a recorder.
void AddRecorderFlags(CLI::App& command, HistoryOptions& options);
void AddRequestId(CLI::App& command, std::string& id);
void AddScreenshots(CLI::App& command, std::string& folder);
void AddSaveOutputs(CLI::App& command, std::string& folder);
std::vector<CLI::Option*> AddStackFlags(CLI::App& command, local::Stack::Options& stack);

}  // namespace steadyhand::cli
