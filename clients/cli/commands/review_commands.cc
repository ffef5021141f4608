#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/filter_flags.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"

namespace steadyhand::cli {
namespace {

// Returns the option for one session.
CLI::Option* AddBatchFlags(CLI::App& command, BatchOptions& options) {
  CLI::Option* session = AddSession(command, options.session);
  AddSwitch(command, "--yes", options.yes, "With a filter: do not ask first");
  AddSwitch(command, "--dry-run", options.dry_run, "With a filter: only list what it picks")
      ->excludes(session);
  AddRequestId(command, options.request_id);
  command.add_flag("--json", options.json, "Print one proto JSON object a line");
  return session;
}

// A filter's flag beside a session is most likely meant as a change.
void RefuseFilterOfOne(const BatchOptions& options, const std::vector<CLI::Option*>& filter,
                       const std::string& advice) {
  for (const CLI::Option* flag : filter) {
    if (options.session.empty() || flag->count() == 0) continue;
    throw CLI::ValidationError(flag->get_name(),
                               "it picks sessions, so it cannot go with a SESSION" + advice);
  }
}

void AddResolve(CLI::App& app, Invocation& call) {
  ResolveOptions& options = call.resolve;
  CLI::App& command = *app.add_subcommand("resolve", "Say whether a session in doubt took effect");
  AddSwitch(command, "--posted", options.posted, "It took effect")
      ->excludes(AddSwitch(command, "--not-posted", options.not_posted, "It did not"));
  AddText(command, "--note", "TEXT", options.note, "How you know, for the record");
  AddBatchFlags(command, options);
  AddRecorderFlags(command, options);
  const std::vector<CLI::Option*> filter = AddFilterFlags(command, options.filter);
  command.footer(help::kResolve)->callback([&call, filter] {
    RefuseFilterOfOne(call.resolve, filter, "");
    call.outcome = Resolve(call.resolve);
  });
}

void AddRetry(CLI::App& app, Invocation& call) {
  RetryOptions& options = call.retry;
  SpecFlags& changes = options.changes;
  CLI::App& command = *app.add_subcommand("retry", "Queue failed or cancelled work again");
  CLI::Option* session = AddBatchFlags(command, options);
  AddDir(command, options.location);
  const std::vector<CLI::Option*> filter = AddFilterFlags(command, options.filter);
  for (CLI::Option* flag :
       {AddValue(command, "-f,--file", "SPEC", changes.file,
                 "The parts of the spec to replace, in YAML or JSON; - is stdin"),
        AddText(command, "--task", "TEXT", changes.task, "New words for its one goal")
            ->needs(session),
        AddText(command, "--set-model", "ID", changes.model, "Another model"),
        AddText(command, "--set-label", "KEY=VALUE", changes.labels,
                "Add or change it; repeatable"),
        AddText(command, "--set-pool", "NAME", changes.pool, "Another pool of desktops"),
        AddText(command, "--instructions", "TEXT", changes.instructions,
                "New standing instructions"),
        AddNumber(command, "--max-steps", changes.max_steps, kMostSteps, "The most model replies"),
        AddText(command, "--secret", "NAME[=@FILE]", changes.secrets,
                "Give a secret's value again; repeatable"),
        AddText(command, "--clear", "PATH", options.clear,
                "Empty a field first, such as limits.max_steps; repeatable")}) {
    flag->group("Changes");
  }
  command.footer(help::kRetry)->callback([&call, filter] {
    RefuseFilterOfOne(call.retry, filter, ". To change the retry, use --set-model or --set-label");
    call.outcome = RetrySessions(call.retry);
  });
}

}  // namespace

void AddReviewCommands(CLI::App& app, Invocation& call) {
  AddResolve(app, call);
  AddRetry(app, call);
}

}  // namespace steadyhand::cli
