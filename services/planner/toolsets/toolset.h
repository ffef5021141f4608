#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "services/lib/session/wire.h"
#include "services/planner/toolsets/tool_input.h"
#include "steadyhand/internal/v1/config.pb.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// One family of tools: how it is offered to the model, read from it, and answered.
class Toolset {
 public:
  virtual ~Toolset() = default;

  // Adds its declarations and the beta flags that they need.
  virtual void Declare(v1::ConversationStarted& start) const = 0;
  virtual bool Owns(const v1::ToolCall& call) const = 0;
  // Gives `parsed` its actions or its request, and the provider's safety checks. Errors are noted
  // in `input`, and then `parsed` means nothing.
  virtual void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const = 0;
  // Describes the result of a call's last action, which ran. Never blank.
  virtual v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const = 0;
  // What a call gets that was not run because one before it failed.
  virtual std::string HaltText() const { return kHaltText; }
  // Whether each of its results must hold a screenshot, whatever became of the call.
  virtual bool AlwaysShowsScreen() const { return false; }
  // The JSON with which the provider asked for the call to be confirmed.
  virtual std::string SafetyChecksOf(const v1::ToolCall& /*call*/) const { return ""; }

  static constexpr char kHaltText[] = "Not executed: an earlier action in this turn failed.";
};

// `start` names a computer tool that `CheckComputerTool` accepts.
std::unique_ptr<Toolset> NewComputerToolset(const v1::ConversationStarted& start,
                                            const v1::ToolSettings& settings,
                                            const v1::DesktopLeased& desktop);
std::unique_ptr<Toolset> NewShellToolset(const v1::ToolSettings& settings);
std::unique_ptr<Toolset> NewEditorToolset();

// INVALID_ARGUMENT for a tool that the model's API lacks, for members that cannot be switched off,
// and for a caller's tool that would be mistaken for one of its own.
absl::Status CheckComputerTool(const wire::ModelInfo& model, const v1::ToolSettings& settings);

// Declares a tool that every dialect can offer. `schema` is JSON.
void DeclareFunction(v1::ConversationStarted& start, absl::string_view name,
                     absl::string_view description, absl::string_view schema);

v1::Part TextPart(std::string text);
v1::Part ImagePart(const v1::Frame& frame);
// A command's or an editor's output as valid text, followed by what else the result says.
v1::Part OutputPart(const v1::ActionResult& result);

}  // namespace steadyhand::planner
