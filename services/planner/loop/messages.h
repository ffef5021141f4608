#pragma once

#include <string>

#include "services/planner/models/conversation.h"
#include "steadyhand/v1/event.pb.h"

// The events in which the planner speaks to the model, and translates what the model says. Their
// words are recorded, so they can change between versions without disturbing a conversation.
namespace steadyhand::planner {

// Proposes to start the session's applications and to take a first look.
v1::Event SetUp(const v1::SessionSpec& spec);

// Starts conversation `number`, with the system prompt and the tools.
v1::Event Preamble(const v1::SessionSpec& spec, const v1::DesktopLeased& desktop,
                   const std::string& computer_tool, const std::string& dialect, int number);

// Gives the task, and shows the screen.
v1::Event Opening(const v1::SessionSpec& spec, const v1::ConversationStarted& start,
                  const v1::Frame& screen);

// Proposes what a reply's tool calls ask for.
v1::Event Proposal(const v1::SessionSpec& spec, const v1::DesktopLeased& desktop,
                   const v1::ConversationStarted& start, const v1::ModelReplied& reply);

// Answers each of those calls.
v1::Event Results(const v1::SessionSpec& spec, const v1::DesktopLeased& desktop,
                  const v1::ConversationStarted& start, const v1::ModelReplied& reply,
                  const v1::BatchProposed& proposal, const v1::BatchFinished& finished);

// Answers a reply that neither acted nor concluded.
v1::Event Nudge(const Conversation& conversation);

}  // namespace steadyhand::planner
