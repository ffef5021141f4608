#include "clients/cli/commands/filter_flags.h"

#include "clients/cli/commands/flags.h"

namespace steadyhand::cli {
namespace {

std::vector<CLI::Option*> GroupAsFilter(std::vector<CLI::Option*> flags) {
  for (CLI::Option* flag : flags) flag->group("Filter");
  return flags;
}

}  // namespace

std::vector<CLI::Option*> AddBasicFilterFlags(CLI::App& command, FilterFlags& filter) {
  return GroupAsFilter(
      {AddText(command, "--since", "WHEN", filter.since,
               "Created from then on: a day in UTC, an RFC 3339 time, or an age such as 7d"),
       AddText(command, "--until", "WHEN", filter.until, "Created up to then; a day is included"),
       AddText(command, "--label", "KEY=VALUE", filter.labels, "With this label"),
       AddText(command, "--model", "ID", filter.model, "With this model in the spec")});
}

std::vector<CLI::Option*> AddFilterFlags(CLI::App& command, FilterFlags& filter) {
  const auto store_goal = [&filter](const std::string& goal) {
    filter.failed_goal = Unshield(goal);
  };
  std::vector<CLI::Option*> flags = AddBasicFilterFlags(command, filter);
  flags.insert(
      flags.end(),
      {AddText(command, "--state", "LIST", filter.states,
               "Any of queued,running,waiting,succeeded,failed,cancelled")
           ->delimiter(','),
       AddText(command, "--failure", "LIST", filter.failures,
               "Failed for any of these reasons, such as gave_up,step_limit")
           ->delimiter(','),
       command
           .add_option_function<std::string>("--failed-goal", store_goal,
                                             "Failed on this goal, as `failures` shows it")
           ->type_name("GOAL")
           ->check(CheckText),
       AddText(command, "--creator", "NAME", filter.creator, "Created by this key's owner"),
       AddText(command, "--words", "TEXT", filter.words, "With each of these words in its tasks"),
       AddSwitch(command, "--in-doubt", filter.in_doubt, "In doubt, and not resolved"),
       AddSwitch(command, "--unretried", filter.unretried, "Failed or cancelled, with no retry"),
       AddSwitch(command, "--legal-hold", filter.legal_hold, "With a legal hold of its own")});
  return GroupAsFilter(std::move(flags));
}

}  // namespace steadyhand::cli
