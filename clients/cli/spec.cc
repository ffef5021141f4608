#include "clients/cli/spec.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "clients/cli/action_words.h"
#include "clients/cli/files.h"
#include "clients/cli/options.h"
#include "clients/cli/routine_words.h"
#include "clients/cli/word_reader.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/config/names.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/session/time.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli {
namespace {

absl::Status SetTools(const std::vector<std::string>& names, v1::ToolSettings& tools) {
  tools.clear_enabled();
  for (const std::string& name : names) {
    const auto tool = config::FindEnumValue(*v1::Tool_descriptor(), name);
    if (!tool.ok()) return Annotate(tool.status(), "--tools");
    tools.add_enabled(static_cast<v1::Tool>((*tool)->number()));
  }
  return absl::OkStatus();
}

void SetBrowser(const SpecFlags& flags, v1::SessionSpec& spec) {
  v1::BrowserSettings given;
  given.set_base_url(flags.base_url);
  given.set_entry_url(flags.entry_url);
  if (std::pair<int, int> sides; ParsePair(flags.viewport, 'x', sides)) {
    given.mutable_viewport()->set_width(sides.first);
    given.mutable_viewport()->set_height(sides.second);
  }
  for (const std::string& name : flags.optional_browser_actions) given.add_optional_actions(name);
  if (given.ByteSizeLong() == 0) return;
  if (!given.optional_actions().empty()) spec.mutable_browser()->clear_optional_actions();
  spec.mutable_browser()->MergeFrom(given);
  v1::ToolSettings& tools = *spec.mutable_tools();
  if (tools.enabled().empty()) tools.add_enabled(v1::TOOL_COMPUTER);
  if (std::ranges::count(tools.enabled(), v1::TOOL_BROWSER) == 0)
    tools.add_enabled(v1::TOOL_BROWSER);
}

// A secret of that name in the spec file keeps its other fields.
absl::Status AddSecret(const std::string& flag, v1::SessionSpec& spec) {
  constexpr size_t kMaxFileBytes = 64 << 10;
  const std::vector<std::string> parts = absl::StrSplit(flag, absl::MaxSplits('=', 1));
  auto& secrets = *spec.mutable_secrets();
  const auto known = std::find_if(secrets.begin(), secrets.end(), [&](const v1::Secret& secret) {
    return secret.name() == parts[0];
  });
  v1::Secret& secret = known == secrets.end() ? *secrets.Add() : *known;
  secret.set_name(parts[0]);
  secret.clear_value();
  if (parts.size() == 1) return absl::OkStatus();
  absl::string_view file = parts[1];
  if (!absl::ConsumePrefix(&file, "@")) {
    return absl::InvalidArgumentError(
        "--secret takes NAME=@FILE or NAME. Other users could read a value on the command line");
  }
  const auto text = ReadOneLineFile(InputPath(std::string(file)), kMaxFileBytes);
  if (!text.ok()) return absl::InvalidArgumentError(Annotate(text.status(), "--secret").message());
  secret.set_value(*text);
  return absl::OkStatus();
}

absl::Status SetRoutine(const SpecFlags& flags, v1::SessionSpec& spec) {
  if (!flags.routine.empty()) {
    ASSIGN_OR_RETURN(const RoutineId id, ParseRoutineId(flags.routine));
    spec.mutable_routine()->set_name(id.name);
    spec.mutable_routine()->set_version(id.version);
  }
  const bool has_patience = flags.patience > absl::ZeroDuration();
  if (!spec.has_routine()) {
    if (flags.values.empty() && !has_patience) return absl::OkStatus();
    return absl::InvalidArgumentError("--value and --patience need --routine");
  }
  if (!flags.task.empty()) {
    return absl::InvalidArgumentError(
        "a routine has its own task, so leave TASK out. Give what varies by --value NAME=VALUE");
  }
  ASSIGN_OR_RETURN(const Labels values, ParsePairs("--value", flags.values));
  for (const auto& [name, value] : values)
    (*spec.mutable_routine()->mutable_values())[name] = value;
  if (has_patience) *spec.mutable_routine()->mutable_patience() = ToProto(flags.patience);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::SessionSpec> ReadSpec(const SpecFlags& flags) {
  v1::SessionSpec spec;
  if (!flags.file.empty()) {
    RETURN_IF_ERROR(config::ReadProtoFile(InputPath(flags.file), spec));
  }
  if (!absl::StripAsciiWhitespace(flags.task).empty()) {
    spec.clear_goals();
    spec.add_goals()->set_task(flags.task);
  }
  if (!flags.instructions.empty()) spec.set_instructions(flags.instructions);
  if (!flags.model.empty()) spec.mutable_model()->set_id(flags.model);
  if (flags.max_steps > 0) spec.mutable_limits()->set_max_steps(flags.max_steps);
  if (!flags.tools.empty()) RETURN_IF_ERROR(SetTools(flags.tools, *spec.mutable_tools()));
  SetBrowser(flags, spec);
  if (flags.no_verify) spec.mutable_verification()->set_disabled(true);
  if (!flags.pool.empty()) spec.mutable_desktop()->set_pool(flags.pool);
  if (flags.max_idle > absl::ZeroDuration()) {
    *spec.mutable_limits()->mutable_max_idle() = ToProto(flags.max_idle);
  }
  if (!flags.applications.empty()) spec.mutable_desktop()->clear_applications();
  for (const std::string& command : flags.applications) {
    ASSIGN_OR_RETURN(*spec.mutable_desktop()->add_applications(), ParseLaunch(command));
  }
  RETURN_IF_ERROR(AddInputs(flags.inputs, spec));
  for (const std::string& path : flags.outputs) {
    if (std::ranges::count(spec.outputs(), path, &v1::OutputFile::path) == 0)
      spec.add_outputs()->set_path(path);
  }
  ASSIGN_OR_RETURN(const Labels labels, ParseLabels(flags.labels));
  for (const auto& [key, value] : labels) (*spec.mutable_labels())[key] = value;
  for (const std::string& flag : flags.secrets) RETURN_IF_ERROR(AddSecret(flag, spec));
  return spec;
}

absl::StatusOr<v1::SessionSpec> MakeSpec(const SpecFlags& flags) {
  ASSIGN_OR_RETURN(v1::SessionSpec spec, ReadSpec(flags));
  if (spec.mode() == v1::MODE_DIRECT || spec.mode() == v1::MODE_PREDICT) {
    return absl::InvalidArgumentError("a direct or predict session waits for calls: use `open`");
  }
  RETURN_IF_ERROR(SetRoutine(flags, spec));
  if (spec.goals().empty() && !spec.has_routine()) {
    return absl::InvalidArgumentError(
        "there is no task. Give it as an argument, or under `goals` in the file that -f names");
  }
  return spec;
}

}  // namespace steadyhand::cli
