#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "services/planner/toolsets/tool_input.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// One family of tools: how it is offered to the model, read from it, and answered.
class Toolset {
 public:
  virtual ~Toolset() = default;

  // Adds its declarations and the beta flags that they need.
  virtual void Declare(v1::ConversationStarted& start) const = 0;
  virtual bool Owns(const v1::ToolCall& call) const = 0;
  // At least one action. Errors are noted in `input`, and then the actions mean nothing.
  virtual std::vector<v1::Action> Parse(const v1::ToolCall& call, ToolInput& input) const = 0;
  // Describes the result of a call's last action, which ran. Never blank.
  virtual v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const = 0;
  // What a call gets that was not run because one before it failed.
  virtual std::string HaltText() const { return kHaltText; }

  static constexpr char kHaltText[] = "Not executed: an earlier action in this turn failed.";
};

// `version` is a computer tool that `CheckComputerTool` accepts.
std::unique_ptr<Toolset> NewComputerToolset(const std::string& version,
                                            const v1::ToolSettings& settings,
                                            const v1::DesktopLeased& desktop);
std::unique_ptr<Toolset> NewShellToolset(const v1::ToolSettings& settings);
std::unique_ptr<Toolset> NewEditorToolset();

// INVALID_ARGUMENT for an unknown version, or for members that cannot be switched off.
absl::Status CheckComputerTool(const std::string& version, const v1::ToolSettings& settings);

v1::Part TextPart(std::string text);
v1::Part ImagePart(const v1::Frame& frame);
// A command's or an editor's output as valid text, followed by what else the result says.
v1::Part OutputPart(const v1::ActionResult& result);

}  // namespace steadyhand::planner
