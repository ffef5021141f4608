#include "clients/cli/mcp/desktop_actions.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/action_words.h"
#include "clients/cli/outcomes.h"
#include "clients/cli/target_words.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/keys/keys.h"
#include "services/planner/toolsets/computer_members.h"

namespace steadyhand::cli::mcp {
namespace {

// The computer tool knows only points, so it is given one for each named target, to be replaced.
absl::Status AddPlaceholders(Json& item) {
  for (const auto& [named, point] :
       {std::pair{"start_target", "start_coordinate"}, {"target", "coordinate"}}) {
    if (Member(item, named).is_null()) continue;
    if (!Member(item, point).is_null()) {
      return absl::InvalidArgumentError(
          absl::StrCat("give `", named, "` or `", point, "`, not both"));
    }
    item[point] = {0, 0};
  }
  return absl::OkStatus();
}

void NameTargets(planner::ToolInput& input, v1::Action& action) {
  const std::vector<v1::Target*> places = MutableTargets(action);
  const auto name = [&](const char* key, v1::Target& place) {
    if (!input.Has(key)) return;
    const std::optional<v1::Target> target = ParseTarget(input.Text(key), Surface::kDesktop);
    if (!target || target->has_point()) {
      return input.Reject(absl::StrCat("`", key, "` must be text=WORDS or cell=B3"));
    }
    place = *target;
  };
  if (!places.empty()) name("target", *places.back());
  if (places.size() > 1) name("start_target", *places.front());
}

void ReadPaste(planner::ToolInput& input, v1::Paste& paste) {
  if (input.Has("text")) paste.set_text(input.Text("text"));
  if (!input.Has("keys")) return;
  const auto names = keys::SplitChord(input.Text("keys"));
  if (!names.ok()) return input.Reject(names.status().message());
  paste.mutable_keys()->Add(names->begin(), names->end());
}

std::vector<v1::Action> ReadAction(const std::string& name, planner::ToolInput& input,
                                   const v1::Frame& screen) {
  std::vector<v1::Action> actions;
  if (std::ranges::count(planner::ComputerMembers(), name) > 0) {
    actions = planner::ParseComputerMember(name, input, {Across(screen), Down(screen)});
    if (!actions.empty()) NameTargets(input, actions.front());
  } else if (name == "shell") {
    actions.emplace_back().mutable_shell()->set_command(input.Text("command"));
  } else if (name == "launch") {
    const absl::StatusOr<v1::Launch> launch = ParseLaunch(input.Text("command"));
    if (launch.ok()) *actions.emplace_back().mutable_launch() = *launch;
    if (!launch.ok()) input.Reject(launch.status().message());
  } else if (name == "read_clipboard") {
    actions.emplace_back().mutable_read_clipboard();
  } else if (name == "write_clipboard") {
    actions.emplace_back().mutable_write_clipboard()->set_text(input.Text("text"));
  } else if (name == "paste") {
    ReadPaste(input, *actions.emplace_back().mutable_paste());
  } else {
    input.Reject("there is no action " + Quote(Abbreviate(name, 80)));
  }
  return actions;
}

}  // namespace

std::vector<std::string> ActionNames(const v1::SessionSpec& spec) {
  std::vector<std::string> names = planner::ComputerMembers();
  names.insert(names.end(), {"read_clipboard", "write_clipboard", "paste", "launch"});
  if (std::ranges::count(spec.tools().enabled(), v1::TOOL_SHELL) > 0) names.emplace_back("shell");
  return names;
}

absl::StatusOr<Batch> ReadBatch(Json arguments, const v1::Frame& screen) {
  const Json preview = Member(arguments, "preview");
  if (!preview.is_null() && !preview.is_boolean()) {
    return absl::InvalidArgumentError("`preview` must be true or false");
  }
  arguments.erase("preview");
  if (Member(arguments, "actions").is_array()) {
    for (Json& item : arguments["actions"]) RETURN_IF_ERROR(AddPlaceholders(item));
  }
  ASSIGN_OR_RETURN(Batch batch,
                   ReadItems(arguments, [&](const std::string& name, planner::ToolInput& input) {
                     return ReadAction(name, input, screen);
                   }));
  if (preview == true) {
    v1::Action all;
    all.mutable_preview()->mutable_actions()->Swap(batch.request.mutable_actions());
    *batch.request.add_actions() = std::move(all);
    batch.names = {"preview, with nothing sent"};
  }
  EndWithPicture(batch.request);
  return batch;
}

absl::StatusOr<Batch> ReadObservation(const Json& arguments) {
  constexpr int kMostRows = 50;
  constexpr int kMostColumns = 26;
  ASSIGN_OR_RETURN(planner::ToolInput input, planner::ToolInput::Parse(arguments.dump()));
  Batch batch{.names = {"observe"}};
  v1::Observe& observe = *batch.request.add_actions()->mutable_observe();
  observe.set_words(input.Has("words") && input.Flag("words"));
  if (input.Has("rows") || input.Has("columns")) {
    observe.mutable_grid()->set_rows(input.Integer("rows", 1, kMostRows));
    observe.mutable_grid()->set_columns(input.Integer("columns", 1, kMostColumns));
  }
  RETURN_IF_ERROR(input.Finish());
  return batch;
}

}  // namespace steadyhand::cli::mcp
