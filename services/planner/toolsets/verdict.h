#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/event.pb.h"

// The only tool of a conversation that verifies.
namespace steadyhand::planner {

struct Verdict {
  bool holds = false;
  std::string finding;
};

void DeclareVerdictTool(v1::ConversationStarted& start);

// INVALID_ARGUMENT, in words for the model, unless the reply has just one call, a sound verdict.
absl::StatusOr<Verdict> ReadVerdict(const v1::ModelReplied& reply);

}  // namespace steadyhand::planner
