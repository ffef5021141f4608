#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "services/planner/toolsets/session_tools.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {

// The tools of one conversation. Every method is pure.
class Toolbox {
 public:
  using ToolCalls = google::protobuf::RepeatedPtrField<v1::ToolCall>;

  // What came of a proposal that is over.
  struct Fate {
    // For the actions that were started.
    const std::vector<v1::ActionResult>& results;
    // By the index of the call that waited.
    const std::map<int, v1::Response>& responses;
    // Why the policy refused all of it, if it did.
    const std::string& violation;
    // The newest screenshot.
    const v1::Frame& screen;
  };

  // `start` has its dialect, and the model's computer tool with its grid.
  Toolbox(const v1::SessionSpec& spec, const v1::ConversationStarted& start,
          const v1::DesktopLeased& desktop);

  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& model) const;

  // One call for each of the model's, with what it asks for or the reason why it is invalid.
  v1::BatchProposed Parse(const ToolCalls& calls) const;

  // Adds exactly one result for each call, and the screen if the model has not seen it.
  void Render(const ToolCalls& calls, const v1::BatchProposed& proposal, const Fate& fate,
              v1::MessageAdded& message) const;

 private:
  // Adds a picture that no call asked for, which saves the model a turn.
  void Show(const v1::Frame& frame, const v1::ToolCall& last, v1::MessageAdded& message) const;
  const Toolset* OwnerOf(const v1::ToolCall& call) const;
  absl::Status ParseCall(const v1::ToolCall& call, v1::Call& parsed) const;

  std::vector<std::unique_ptr<Toolset>> toolsets_;
  SessionTools session_tools_;
  google::protobuf::RepeatedPtrField<v1::Secret> secrets_;
};

}  // namespace steadyhand::planner
