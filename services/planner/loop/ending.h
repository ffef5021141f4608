#pragma once

#include "services/planner/loop/step.h"

namespace steadyhand::planner {

v1::SessionEnded Failed(v1::FailureReason reason, absl::string_view message);
v1::SessionEnded Cancelled(const v1::CancelRequested& cancel);
v1::SessionEnded TimedOut(const State& state, absl::Time now);
// For a session whose goals are all reached.
v1::SessionEnded Succeeded(const Progress& progress);

// Stores the declared outputs first. A success that lacks one becomes a failure. After a failure,
// holds the desktop if the session asks for that.
Step Conclude(const State& state, const v1::SessionEnded& ending, absl::Time now);

// Adds what every result says, however the session ends: its input, commit and outputs.
void CompleteResult(const State& state, v1::SessionResult& result);

}  // namespace steadyhand::planner
