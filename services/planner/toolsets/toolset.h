#pragma once

#include <memory>
#include <span>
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
  virtual void Declare(v1::ConversationStarted& start, const wire::ModelInfo& model) const = 0;
  virtual bool Owns(const v1::ToolCall& call) const = 0;
  // Gives `parsed` its actions or its request, and the provider's safety checks. Errors are noted
  // in `input`, and then `parsed` means nothing.
  virtual void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const = 0;
  // Describes the result of a call's last action, which ran. Never blank.
  virtual v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const = 0;
  // Adds what is to be said of the whole call. `results` are those of its actions that were tried.
  virtual void Complete(const v1::ToolCall& /*call*/, std::span<const v1::ActionResult> /*results*/,
                        v1::ToolResult& /*answer*/) const {}
  // Whether a picture that the call did not ask for may be added to its result.
  virtual bool MayShow(const v1::ToolCall& /*call*/, const v1::Frame& frame) const {
    return !frame.of_page();
  }
  // Whether that holds for a result that is an error too.
  virtual bool MayShowInError() const { return false; }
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
std::unique_ptr<Toolset> NewBrowserToolset(const v1::ConversationStarted& start,
                                           const v1::BrowserSettings& settings,
                                           const v1::DesktopLeased& desktop);
std::unique_ptr<Toolset> NewTargetsToolset(const v1::ConversationStarted& start,
                                           const v1::DesktopLeased& desktop);
std::unique_ptr<Toolset> NewClipboardToolset();

// Starts the names of the browser's functions.
inline constexpr char kBrowserPrefix[] = "browser_";
// Whether the model knows the browser as its provider's own toolset.
bool HasBrowserToolset(const wire::ModelInfo& model);
bool IsOptionalBrowserAction(absl::string_view name);
// INVALID_ARGUMENT for an optional browser action that `settings` leave off.
absl::Status CheckOptionalAction(const v1::Action& action, const v1::BrowserSettings& settings);

// Whether the result's frame is one on which the model goes on to choose its input. A reading of a
// page has a frame only for the record.
bool ShowsScreen(const v1::Action& action, const v1::ActionResult& result);

// INVALID_ARGUMENT for a tool that the model's API lacks, for members that cannot be switched off,
// and for a caller's tool that would be mistaken for one of its own.
absl::Status CheckComputerTool(const wire::ModelInfo& model, const v1::ToolSettings& settings);

// Declares a tool that every dialect can offer. `schema` is JSON.
void DeclareFunction(v1::ConversationStarted& start, absl::string_view name,
                     absl::string_view description, absl::string_view schema);

// `properties` and `required` are JSON without their brackets.
std::string ObjectSchema(absl::string_view properties, absl::string_view required = "");

v1::Part TextPart(std::string text);
v1::Part ImagePart(const v1::Frame& frame);
// For input that was sent.
v1::Part DonePart(const v1::ActionResult& result);
// A command's or an editor's output as valid text, followed by what else the result says.
v1::Part OutputPart(const v1::ActionResult& result);

}  // namespace steadyhand::planner
