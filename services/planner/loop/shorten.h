#pragma once

#include <optional>

#include "services/planner/loop/step.h"

// Keeps a conversation within its model's limits, however long the session runs.
namespace steadyhand::planner {

// A prune, a call for a summary or a fresh start, if the next request would come near a limit.
// `ask` is the call that would otherwise be made.
std::optional<Step> ShortenIfDue(const State& state, const Dialogue& dialogue,
                                 const ModelFacts& model, steps::Decide ask);

// After the provider has found the conversation too long, and so cannot summarize it either.
Step MakeRoom(const State& state, const Dialogue& dialogue, const ModelFacts& model,
              absl::string_view why);

// Starts a conversation that takes over from the one that acts: from its summary if it has one, and
// otherwise from a recap of the last steps.
steps::Record HandOver(const State& state, const Tenure& tenure, const ModelFacts& model);

}  // namespace steadyhand::planner
