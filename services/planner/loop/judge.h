#pragma once

#include "services/planner/loop/step.h"

// "Done" is a claim. These find out whether it holds, and what follows if it does not.
namespace steadyhand::planner {

// Takes the judgement of the current goal one step on: the screenshot and the exact checks, then
// the caller's answers, then a separate conversation. The first objection settles it.
Step Judge(const State& state, const Claim& claim, const ModelFacts& model, absl::Time now);

// After a failed verification. Nothing if the model is to be sent back.
std::optional<Step> AfterMismatch(const State& state, const Tenure& tenure,
                                  const std::string& mismatch, absl::Time now);

}  // namespace steadyhand::planner
