#include "clients/cli/mcp/desktop_actions.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/action_words.h"
#include "clients/cli/outcomes.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/planner/toolsets/computer_members.h"

namespace steadyhand::cli::mcp {
namespace {

// Some become two, and a call of `Act` takes 64.
constexpr size_t kMostToolActions = 30;
constexpr size_t kMostOutputBytes = 64 << 10;

planner::Axis Across(const v1::Frame& screen) {
  return {screen.size().width(), screen.native_size().width()};
}

planner::Axis Down(const v1::Frame& screen) {
  return {screen.size().height(), screen.native_size().height()};
}

absl::StatusOr<std::vector<v1::Action>> ReadAction(const Json& item, const v1::Frame& screen) {
  ASSIGN_OR_RETURN(planner::ToolInput input, planner::ToolInput::Parse(item.dump()));
  const std::string name = input.Text("action");
  std::vector<v1::Action> actions;
  if (std::ranges::count(planner::ComputerMembers(), name) > 0) {
    actions = planner::ParseComputerMember(name, input, {Across(screen), Down(screen)});
  } else if (name == "shell") {
    actions.emplace_back().mutable_shell()->set_command(input.Text("command"));
  } else if (name == "launch") {
    const absl::StatusOr<v1::Launch> launch = ParseLaunch(input.Text("command"));
    if (launch.ok()) *actions.emplace_back().mutable_launch() = *launch;
    if (!launch.ok()) input.Reject(launch.status().message());
  } else {
    input.Reject("there is no action " + Quote(Abbreviate(name, 80)));
  }
  RETURN_IF_ERROR(input.Finish());
  return actions;
}

}  // namespace

std::vector<std::string> ActionNames(const v1::SessionSpec& spec) {
  std::vector<std::string> names = planner::ComputerMembers();
  names.emplace_back("launch");
  if (std::ranges::count(spec.tools().enabled(), v1::TOOL_SHELL) > 0) names.emplace_back("shell");
  return names;
}

absl::StatusOr<Batch> ReadBatch(const Json& arguments, const v1::Frame& screen) {
  const Json& items = planner::Member(arguments, "actions");
  if (!items.is_array() || items.empty() || items.size() > kMostToolActions) {
    return absl::InvalidArgumentError(
        absl::StrCat("`actions` must be a list of 1 to ", kMostToolActions, " actions"));
  }
  Json rest = arguments;
  rest.erase("actions");
  ASSIGN_OR_RETURN(planner::ToolInput input, planner::ToolInput::Parse(rest.dump()));
  Batch batch;
  if (input.Has("note")) batch.request.set_note(input.Text("note"));
  RETURN_IF_ERROR(input.Finish());
  for (size_t i = 0; i < items.size(); ++i) {
    const auto actions = ReadAction(items[i], screen);
    if (!actions.ok()) return Annotate(actions.status(), absl::StrCat("action ", i + 1));
    batch.request.mutable_actions()->Add(actions->begin(), actions->end());
    batch.names.resize(batch.request.actions_size(),
                       absl::StrCat(i + 1, ". ", planner::TextMember(items[i], "action")));
  }
  EndWithPicture(batch.request);
  return batch;
}

std::string DescribeResults(const Batch& batch, const v1::ActResponse& response,
                            const v1::Frame& screen) {
  const size_t printing = std::ranges::count_if(
      response.results(), [](const v1::ActionResult& result) { return !result.output().empty(); });
  std::string text;
  for (int i = 0; i < response.results_size() && i < std::ssize(batch.names); ++i) {
    v1::ActionResult result = response.results(i);
    if (result.has_cursor()) {
      v1::Point& point = *result.mutable_cursor();
      point.set_x(Across(screen).ToPicture(point.x()));
      point.set_y(Down(screen).ToPicture(point.y()));
    }
    text += Format(batch.names[i], result, kMostOutputBytes / std::max<size_t>(printing, 1));
  }
  return text;
}

}  // namespace steadyhand::cli::mcp
