#pragma once

#include <string>

#include "services/planner/loop/step.h"

// The events in which the planner speaks to the model, and translates what the model says. Their
// words are recorded, so they can change between versions without disturbing a conversation.
namespace steadyhand::planner {

v1::Event NewMessage(const v1::ConversationStarted& start);

// Starts the next conversation, with the system prompt and the tools.
v1::Event Preamble(const State& state, const Tenure& tenure, const ModelFacts& model);

// Tells the model all that it has yet to hear: a new goal, a failed verification, a missing typed
// result, and callers' messages. Shows it `screen`.
v1::Event Briefing(const State& state, const Tenure& tenure, const v1::Frame& screen);

// Proposes what a reply's tool calls ask for, and marks what must be approved.
v1::Event Proposal(const State& state, const Tenure& tenure, const v1::ModelReplied& reply);

// Answers each of those calls, once the batch is over.
v1::Event Results(const State& state, const Tenure& tenure, const Batch& batch);

// Answers a reply that neither acted nor concluded.
v1::Event Nudge(const Conversation& conversation);

// Whether the caller wants a typed result, the last goal has been given, and there is none yet.
bool LacksResult(const State& state, const Tenure& tenure);

bool HasLostItsShell(const State& state, const Tenure& tenure);
inline constexpr const char* kShellRestarted =
    "The checks have restarted your shell: its folder and variables are no longer yours.";

}  // namespace steadyhand::planner
