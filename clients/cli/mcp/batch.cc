#include "clients/cli/mcp/batch.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/outcomes.h"
#include "clients/cli/target_words.h"
#include "services/lib/base/status.h"

namespace steadyhand::cli::mcp {
namespace {

// Some become two, and a call of `Act` takes 64.
constexpr size_t kMostToolActions = 30;
constexpr size_t kMostOutputBytes = 64 << 10;

void ToPicture(const v1::Frame& screen, v1::Point& point) {
  point.set_x(Across(screen).ToPicture(point.x()));
  point.set_y(Down(screen).ToPicture(point.y()));
}

void ToPicture(const v1::Frame& screen, v1::Region& region) {
  region.set_x(Across(screen).ToPicture(region.x()));
  region.set_y(Down(screen).ToPicture(region.y()));
  region.set_width(Across(screen).ToPicture(region.width() - 1) + 1);
  region.set_height(Down(screen).ToPicture(region.height() - 1) + 1);
}

void ToPicture(const v1::Frame& screen, v1::ActionResult& result) {
  if (result.has_cursor()) ToPicture(screen, *result.mutable_cursor());
  for (v1::Action& action : *result.mutable_resolved()) {
    for (v1::Target* target : MutableTargets(action)) {
      if (target->has_point()) ToPicture(screen, *target->mutable_point());
    }
  }
  if (!result.has_observation()) return;
  const auto scale = [&](auto& things) {
    for (auto& thing : things) ToPicture(screen, *thing.mutable_bounds());
  };
  v1::Observation& observation = *result.mutable_observation();
  // It names places too, and the lines after it say as much.
  if (screen.size().width() != screen.native_size().width()) {
    observation.set_summary("Places are in the screenshot's pixels.");
  }
  scale(*observation.mutable_windows());
  scale(*observation.mutable_words());
  scale(*observation.mutable_grid()->mutable_cells());
}

absl::StatusOr<std::vector<v1::Action>> ReadItem(const Json& item, ItemReader read) {
  ASSIGN_OR_RETURN(planner::ToolInput input, planner::ToolInput::Parse(item.dump()));
  std::vector<v1::Action> actions = read(input.Text("action"), input);
  RETURN_IF_ERROR(input.Finish());
  return actions;
}

}  // namespace

planner::Axis Across(const v1::Frame& picture) {
  return {picture.size().width(), picture.native_size().width()};
}

planner::Axis Down(const v1::Frame& picture) {
  return {picture.size().height(), picture.native_size().height()};
}

absl::StatusOr<Batch> ReadItems(const Json& arguments, ItemReader read) {
  const Json& items = Member(arguments, "actions");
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
    const auto actions = ReadItem(items[i], read);
    if (!actions.ok()) return Annotate(actions.status(), absl::StrCat("action ", i + 1));
    batch.request.mutable_actions()->Add(actions->begin(), actions->end());
    batch.names.resize(batch.request.actions_size(),
                       absl::StrCat(i + 1, ". ", TextMember(items[i], "action")));
  }
  return batch;
}

std::string DescribeResults(const Batch& batch, const v1::ActResponse& response,
                            const v1::Frame& screen) {
  const size_t printing = std::ranges::count_if(
      response.results(), [](const v1::ActionResult& result) { return !result.output().empty(); });
  std::string text;
  for (int i = 0; i < response.results_size() && i < std::ssize(batch.names); ++i) {
    v1::ActionResult result = response.results(i);
    if (result.has_browser()) {
      // A page's points have another scale, and its selectors say more.
      result.clear_resolved();
    } else if (screen.has_size()) {
      ToPicture(screen, result);
    }
    text += Format(batch.names[i], result, kMostOutputBytes / std::max<size_t>(printing, 1));
  }
  return text;
}

}  // namespace steadyhand::cli::mcp
