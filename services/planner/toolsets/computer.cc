#include "services/planner/toolsets/computer.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/models/provider_table.h"
#include "services/planner/toolsets/computer_members.h"

namespace steadyhand::planner {
namespace {

struct ComputerTool {
  absl::string_view version;
  absl::string_view dialect;
  std::unique_ptr<Toolset> (*make)(ComputerToolset::Setup);
};

constexpr auto kComputerTools = std::to_array<ComputerTool>({
    {"computer_toolset_20260801", "anthropic", NewAnthropicComputer},
    {"computer_20251124", "anthropic", NewAnthropicComputer},
    {"computer_20250124", "anthropic", NewAnthropicComputer},
    {"openai_computer", "openai", NewOpenAiComputer},
    {"gemini_computer", "gemini", NewGeminiComputer},
    {"qwen_computer_use", "chat", NewQwenComputer},
});

const ComputerTool* FindComputerTool(absl::string_view version) {
  const auto* found = std::ranges::find(kComputerTools, version, &ComputerTool::version);
  return found == kComputerTools.end() ? nullptr : found;
}

std::set<std::string> EnabledMembers(const std::string& version, const v1::ToolSettings& settings) {
  const std::vector<std::string> all = ComputerMembers();
  std::set<std::string> enabled(all.begin(), all.end());
  for (const std::string& member : settings.disabled_computer_actions()) enabled.erase(member);
  if (version == "computer_20250124") enabled.erase("zoom");
  return enabled;
}

}  // namespace

v1::Part ComputerToolset::Render(const v1::Action& action, const v1::ActionResult& result) const {
  if (result.outcome() != v1::OUTCOME_DONE) return OutputPart(result);
  if (action.has_screenshot() || action.has_zoom()) return ImagePart(result.frame());
  if (action.has_cursor_position()) {
    return TextPart(absl::StrFormat("X=%d, Y=%d", setup_.space.x.ToPicture(result.cursor().x()),
                                    setup_.space.y.ToPicture(result.cursor().y())));
  }
  return DonePart(result);
}

std::string ComputerToolset::HaltText() const {
  return "Not executed: an earlier computer action in this turn failed.";
}

void ComputerToolset::Accept(std::vector<v1::Action> actions, ToolInput& input,
                             v1::Call& parsed) const {
  for (v1::Action& action : actions) {
    const std::string member = MemberFor(action);
    if (!member.empty() && !setup_.enabled.contains(member)) {
      input.Reject("this kind of action is switched off: " + member);
    }
    *parsed.add_actions() = std::move(action);
  }
}

void ComputerToolset::RejectAction(const std::string& name, absl::string_view available,
                                   ToolInput& input) {
  input.Reject(absl::StrCat("the action ", Quote(Abbreviate(name, 80)),
                            " is not available. These are: ", available));
}

std::unique_ptr<Toolset> NewComputerToolset(const v1::ConversationStarted& start,
                                            const v1::ToolSettings& settings,
                                            const v1::DesktopLeased& desktop) {
  const std::string& version = start.computer_tool();
  const ComputerTool* tool = FindComputerTool(version);
  return (tool != nullptr ? tool->make : NewAnthropicComputer)(
      {version, SpaceOf(start, desktop.image_size(), desktop.screen_size()),
       EnabledMembers(version, settings)});
}

absl::Status CheckComputerTool(const wire::ModelInfo& model, const v1::ToolSettings& settings) {
  const ComputerTool* tool = FindComputerTool(model.computer_tool());
  if (tool == nullptr || tool->dialect != DialectName(model.api())) {
    std::vector<absl::string_view> versions;
    for (const ComputerTool& other : kComputerTools) {
      if (other.dialect == DialectName(model.api())) versions.push_back(other.version);
    }
    return absl::InvalidArgumentError(
        absl::StrCat("the computer tool ", Quote(model.computer_tool()),
                     " is none of its provider's: ", absl::StrJoin(versions, ", ")));
  }
  const std::vector<std::string> members = ComputerMembers();
  for (const std::string& member : settings.disabled_computer_actions()) {
    if (std::ranges::find(members, member) == members.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("tools.disabled_computer_actions: ", Quote(Abbreviate(member, 80)),
                       " is none of ", absl::StrJoin(members, ", ")));
    }
  }
  if (EnabledMembers(model.computer_tool(), settings).empty()) {
    return absl::InvalidArgumentError(
        "tools.disabled_computer_actions leaves no action: leave the computer out of "
        "tools.enabled");
  }
  for (const v1::CallerTool& own : settings.caller_tools()) {
    if (tool->dialect == "gemini" && IsGeminiFunction(own.name())) {
      return absl::InvalidArgumentError(absl::StrCat("tools.caller_tools: ", Quote(own.name()),
                                                     " is one of Gemini's own functions"));
    }
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
