#pragma once

#include <optional>

#include "services/planner/loop/step.h"

// What the calls of `Act`, `Predict` and `SendInput` share: each is queued, and gets one answer.
namespace steadyhand::planner {

// Queues a call, adds an event to the answer that is being gathered, or drops an answered call.
// It comes before the rest of the fold.
void ApplyToTurns(State& state, const v1::Event& event);

// Answers a call with what has come of it. `ending` is given if the session is about to end so.
v1::Event AnswerTo(const State& state, const PendingTurn& turn,
                   const v1::SessionEnded* ending = nullptr);
v1::Event Rejection(const std::string& request_id, const std::string& cause);

// The next of the answers that must come before the session's end.
std::optional<v1::Event> LastAnswer(const State& state, const v1::SessionEnded& ending);

// For a direct or predict session that has no call to work on.
Step AwaitCall(const State& state, absl::Time now);

}  // namespace steadyhand::planner
