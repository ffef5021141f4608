// The three versions of Anthropic's computer tool.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/toolsets/computer.h"
#include "services/planner/toolsets/computer_members.h"

namespace steadyhand::planner {
namespace {

class AnthropicComputer : public ComputerToolset {
 public:
  using ComputerToolset::ComputerToolset;

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    const std::string& version = setup().version;
    start.add_tools(absl::StrCat(R"({"type":)", Quote(version),
                                 IsToolset() ? ToolsetFields() : SingleToolFields(), "}"));
    if (version == "computer_20251124") start.add_betas("computer-use-2025-11-24");
    if (version == "computer_20250124") start.add_betas("computer-use-2025-01-24");
  }

  bool Owns(const v1::ToolCall& call) const override {
    if (IsToolset()) return ComputerToolset::Owns(call);
    return call.toolset().empty() && call.name() == "computer";
  }

  void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const override {
    const std::string member = IsToolset() ? call.name() : input.Text("action");
    if (!setup().enabled.contains(member)) {
      return RejectAction(member, absl::StrJoin(setup().enabled, ", "), input);
    }
    const std::vector<v1::Action> actions = ParseComputerMember(member, input, setup().space);
    parsed.mutable_actions()->Add(actions.begin(), actions.end());
  }

 private:
  // Its members are tools of their own. The two older versions are one tool with an `action`.
  bool IsToolset() const { return setup().version == "computer_toolset_20260801"; }

  std::string ToolsetFields() const {
    std::vector<std::string> configs;
    for (const std::string& member : ComputerMembers()) {
      if (setup().enabled.contains(member)) continue;
      configs.push_back(Quote(member) + R"(:{"enabled":false})");
    }
    return configs.empty() ? "" : absl::StrCat(R"(,"configs":{)", absl::StrJoin(configs, ","), "}");
  }

  std::string SingleToolFields() const {
    return absl::StrCat(R"(,"name":"computer","display_width_px":)", setup().space.x.picture,
                        R"(,"display_height_px":)", setup().space.y.picture,
                        setup().enabled.contains("zoom") ? R"(,"enable_zoom":true)" : "");
  }
};

}  // namespace

std::unique_ptr<Toolset> NewAnthropicComputer(ComputerToolset::Setup setup) {
  return std::make_unique<AnthropicComputer>(std::move(setup));
}

}  // namespace steadyhand::planner
