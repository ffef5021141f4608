#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// The tools that ask something of the session and not of the desktop: giving up, asking a question,
// submitting the typed result, and the caller's own.
class SessionTools {
 public:
  explicit SessionTools(const v1::SessionSpec& spec);

  // Whether a caller's tool of that name would be mistaken for one of ours.
  static bool IsReserved(absl::string_view name, const v1::SessionSpec& spec);

  void Declare(v1::ConversationStarted& start) const;
  bool Owns(const v1::ToolCall& call) const;
  // Sets the request of `parsed`, for a call that it owns.
  absl::Status Parse(const v1::ToolCall& call, v1::Call& parsed) const;

 private:
  const v1::CallerTool* Find(const v1::ToolCall& call) const;

  std::vector<v1::CallerTool> tools_;
};

}  // namespace steadyhand::planner
