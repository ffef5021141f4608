#pragma once

#include "services/planner/loop/step.h"

// The one way in which a session waits for a person or for its caller.
namespace steadyhand::planner {

v1::OpenWait WaitFor(v1::WaitKind kind, absl::string_view prompt);

// Fills in the wait's id and expiry.
steps::Record StartWait(const State& state, v1::OpenWait wait, absl::Time now);

// For a session that is WAITING.
Step KeepWaiting(const State& state, absl::Time now);

// Folds a `WaitStarted` event.
void BeginWait(State& state, const v1::Event& event);

// Folds a `WaitEnded` event: hands the response to whatever waited for it.
void EndWait(State& state, const v1::Event& event);

// Whether the open wait is for an action that a person's input has ruled out.
bool IsApprovalVoid(const State& state);
Step WithdrawApproval(const State& state);

}  // namespace steadyhand::planner
