#include "services/planner/toolsets/toolbox.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxCallsPerReply = 64;

}  // namespace

Toolbox::Toolbox(const v1::ToolSettings& settings, const std::string& computer_tool,
                 const v1::DesktopLeased& desktop) {
  for (const int tool : settings.enabled()) {
    if (tool == v1::TOOL_COMPUTER) {
      toolsets_.push_back(NewComputerToolset(computer_tool, settings, desktop));
    } else if (tool == v1::TOOL_SHELL) {
      toolsets_.push_back(NewShellToolset(settings));
    } else if (tool == v1::TOOL_EDITOR) {
      toolsets_.push_back(NewEditorToolset());
    }
  }
}

void Toolbox::Declare(v1::ConversationStarted& start) const {
  for (const auto& toolset : toolsets_) toolset->Declare(start);
}

const Toolset* Toolbox::OwnerOf(const v1::ToolCall& call) const {
  for (const auto& toolset : toolsets_) {
    if (toolset->Owns(call)) return toolset.get();
  }
  return nullptr;
}

absl::StatusOr<std::vector<v1::Action>> Toolbox::ParseCall(const v1::ToolCall& call) const {
  const Toolset* owner = OwnerOf(call);
  if (owner == nullptr) {
    return absl::InvalidArgumentError("this session has no tool " +
                                      Quote(Abbreviate(call.name(), 80)));
  }
  ASSIGN_OR_RETURN(ToolInput input, ToolInput::Parse(call.input()));
  std::vector<v1::Action> actions = owner->Parse(call, input);
  RETURN_IF_ERROR(input.Finish());
  return actions;
}

v1::BatchProposed Toolbox::Parse(const ToolCalls& calls) const {
  v1::BatchProposed proposal;
  for (const v1::ToolCall& call : calls) {
    v1::Call& parsed = *proposal.add_calls();
    parsed.set_call_id(call.call_id());
    absl::StatusOr<std::vector<v1::Action>> actions = ParseCall(call);
    if (proposal.calls_size() > kMaxCallsPerReply) {
      actions = absl::InvalidArgumentError(
          absl::StrCat("one turn may make at most ", kMaxCallsPerReply, " calls"));
    }
    if (actions.ok()) {
      parsed.mutable_actions()->Add(actions->begin(), actions->end());
    } else {
      parsed.set_error(absl::StrCat(
          "Invalid call: ", absl::StripSuffix(ToValidUtf8(actions.status().message()), "."),
          ". No input was sent for it."));
    }
  }
  return proposal;
}

v1::MessageAdded Toolbox::Render(const ToolCalls& calls, const v1::BatchProposed& proposal,
                                 const v1::BatchFinished& finished) const {
  v1::MessageAdded message;
  auto result = finished.results().begin();
  // The screen after the last input, unless the model has looked since.
  const v1::Frame* unseen = nullptr;
  bool halted = false;
  for (int i = 0; i < calls.size(); ++i) {
    const v1::Call& call = proposal.calls(i);
    const Toolset* owner = OwnerOf(calls[i]);
    v1::ToolResult& answer = *message.add_tool_results();
    answer.set_call_id(call.call_id());
    answer.set_toolset(calls[i].toolset());
    v1::Part& part = *answer.add_parts();
    if (halted || !call.error().empty()) {
      part = TextPart(halted && owner != nullptr ? owner->HaltText() : call.error());
      halted = true;
    }
    for (const v1::Action& action : call.actions()) {
      if (halted) break;
      part = owner->Render(action, *result);
      halted = result->outcome() != v1::OUTCOME_DONE;
      if (result->has_frame()) unseen = part.has_image() ? nullptr : &result->frame();
      ++result;
    }
    answer.set_is_error(halted);
  }
  // It saves the model a turn. An error result may hold no picture.
  if (unseen != nullptr && !halted) {
    *message.mutable_tool_results()->rbegin()->add_parts() = ImagePart(*unseen);
  }
  return message;
}

}  // namespace steadyhand::planner
