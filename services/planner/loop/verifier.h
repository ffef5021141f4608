#pragma once

#include <string>

#include <absl/status/status.h>

#include "services/planner/loop/state.h"

// What is said in the conversation that judges a goal. It shares no message with the one that acts.
namespace steadyhand::planner {

v1::Event VerifierPreamble(const std::string& dialect, int number);

// Asks whether the goal's condition holds on the claim's screenshot.
v1::Event VerifierQuestion(const State& state, const v1::Goal& goal, const Claim& claim,
                           const v1::ConversationStarted& start);

// Answers each call of a reply that gave no verdict.
v1::Event VerifierCorrection(const v1::ConversationStarted& start, const v1::ModelReplied& reply,
                             const absl::Status& problem);

}  // namespace steadyhand::planner
