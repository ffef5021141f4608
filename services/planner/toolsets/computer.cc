#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/planner/toolsets/computer_members.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

// Its members are tools of their own. The two older versions are one tool with an `action`.
constexpr absl::string_view kToolset = "computer_toolset_20260801";
constexpr absl::string_view kWithZoom = "computer_20251124";
constexpr absl::string_view kWithoutZoom = "computer_20250124";

std::set<std::string> EnabledMembers(const std::string& version, const v1::ToolSettings& settings) {
  const std::vector<std::string> all = ComputerMembers();
  std::set<std::string> enabled(all.begin(), all.end());
  for (const std::string& member : settings.disabled_computer_actions()) enabled.erase(member);
  if (version == kWithoutZoom) enabled.erase("zoom");
  return enabled;
}

class ComputerToolset : public Toolset {
 public:
  ComputerToolset(const std::string& version, const v1::ToolSettings& settings,
                  const v1::DesktopLeased& desktop)
      : version_(version),
        enabled_(EnabledMembers(version, settings)),
        x_{desktop.image_size().width(), desktop.screen_size().width()},
        y_{desktop.image_size().height(), desktop.screen_size().height()} {}

  void Declare(v1::ConversationStarted& start) const override {
    start.set_computer_tool(version_);
    start.add_tools(absl::StrCat(R"({"type":)", Quote(version_),
                                 version_ == kToolset ? ToolsetFields() : SingleToolFields(), "}"));
    if (version_ == kWithZoom) start.add_betas("computer-use-2025-11-24");
    if (version_ == kWithoutZoom) start.add_betas("computer-use-2025-01-24");
  }

  bool Owns(const v1::ToolCall& call) const override {
    if (version_ == kToolset) return call.toolset() == "computer";
    return call.toolset().empty() && call.name() == "computer";
  }

  std::vector<v1::Action> Parse(const v1::ToolCall& call, ToolInput& input) const override {
    const std::string member = version_ == kToolset ? call.name() : input.Text("action");
    if (enabled_.contains(member)) return ParseComputerMember(member, input, x_, y_);
    input.Reject(absl::StrCat("the action ", Quote(Abbreviate(member, 80)),
                              " is not available. These are: ", absl::StrJoin(enabled_, ", ")));
    return {};
  }

  v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const override {
    if (result.outcome() != v1::OUTCOME_DONE) return OutputPart(result);
    if (action.has_screenshot() || action.has_zoom()) return ImagePart(result.frame());
    if (action.has_cursor_position()) {
      return TextPart(absl::StrFormat("X=%d, Y=%d", x_.ToPicture(result.cursor().x()),
                                      y_.ToPicture(result.cursor().y())));
    }
    std::string text = "OK";
    if (result.settling() == v1::SETTLING_UNCHANGED) text += ". The screen did not change.";
    if (result.settling() == v1::SETTLING_STILL_CHANGING) text += ". The screen is still changing.";
    if (!result.message().empty()) absl::StrAppend(&text, "\n", result.message());
    return TextPart(std::move(text));
  }

  std::string HaltText() const override {
    return "Not executed: an earlier computer action in this turn failed.";
  }

 private:
  std::string ToolsetFields() const {
    std::vector<std::string> configs;
    for (const std::string& member : ComputerMembers()) {
      if (!enabled_.contains(member)) configs.push_back(Quote(member) + R"(:{"enabled":false})");
    }
    return configs.empty() ? "" : absl::StrCat(R"(,"configs":{)", absl::StrJoin(configs, ","), "}");
  }

  std::string SingleToolFields() const {
    return absl::StrCat(R"(,"name":"computer","display_width_px":)", x_.picture,
                        R"(,"display_height_px":)", y_.picture,
                        enabled_.contains("zoom") ? R"(,"enable_zoom":true)" : "");
  }

  const std::string version_;
  const std::set<std::string> enabled_;
  const Axis x_;
  const Axis y_;
};

}  // namespace

std::unique_ptr<Toolset> NewComputerToolset(const std::string& version,
                                            const v1::ToolSettings& settings,
                                            const v1::DesktopLeased& desktop) {
  return std::make_unique<ComputerToolset>(version, settings, desktop);
}

absl::Status CheckComputerTool(const std::string& version, const v1::ToolSettings& settings) {
  if (version != kToolset && version != kWithZoom && version != kWithoutZoom) {
    return absl::InvalidArgumentError(absl::StrCat("the computer tool ", Quote(version),
                                                   " is none of ", kToolset, ", ", kWithZoom,
                                                   " and ", kWithoutZoom));
  }
  const std::vector<std::string> members = ComputerMembers();
  for (const std::string& member : settings.disabled_computer_actions()) {
    if (std::ranges::find(members, member) == members.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("tools.disabled_computer_actions: ", Quote(Abbreviate(member, 80)),
                       " is none of ", absl::StrJoin(members, ", ")));
    }
  }
  if (EnabledMembers(version, settings).empty()) {
    return absl::InvalidArgumentError(
        "tools.disabled_computer_actions leaves no action: leave the computer out of "
        "tools.enabled");
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
