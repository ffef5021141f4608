#pragma once

#include <memory>
#include <string>
#include <vector>

#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {

// The toolsets of one conversation. Every method is pure.
class Toolbox {
 public:
  using ToolCalls = google::protobuf::RepeatedPtrField<v1::ToolCall>;

  Toolbox(const v1::ToolSettings& settings, const std::string& computer_tool,
          const v1::DesktopLeased& desktop);

  void Declare(v1::ConversationStarted& start) const;

  // One call for each of the model's, with typed actions or the reason why it has none.
  v1::BatchProposed Parse(const ToolCalls& calls) const;

  // Exactly one result for each call. `finished` covers the actions that were started.
  v1::MessageAdded Render(const ToolCalls& calls, const v1::BatchProposed& proposal,
                          const v1::BatchFinished& finished) const;

 private:
  const Toolset* OwnerOf(const v1::ToolCall& call) const;
  absl::StatusOr<std::vector<v1::Action>> ParseCall(const v1::ToolCall& call) const;

  std::vector<std::unique_ptr<Toolset>> toolsets_;
};

}  // namespace steadyhand::planner
