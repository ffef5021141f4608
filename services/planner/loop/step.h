#pragma once

#include <string>
#include <variant>

#include <absl/time/time.h>

#include "services/planner/loop/state.h"

namespace steadyhand::planner {

namespace steps {

// Add this event, which follows from the log alone.
struct Record {
  v1::Event event;
};
struct Lease {};
// Ask the model in the active dialogue, though not before `not_before`.
struct Decide {
  v1::ModelSettings settings;
  absl::Time not_before;
  // For a summary, and not for its next turn.
  bool summarizes = false;
};
// Record the intent to run part of a proposed batch.
struct Start {
  v1::Event event;
};
// Have the started part performed, or learn its results if it already was.
struct Execute {};
// Work on the caller's screenshot: for the call of `Act` that is next, or else for the first action
// of the started part.
struct Inspect {};
// Wait for the inbox.
struct Await {
  absl::Time until;
  // Whether to end the wait if the desktop is lost.
  bool needs_desktop;
};
// Fence the desktop, and end.
struct Finish {
  v1::SessionEnded ending;
};

}  // namespace steps

using Step = std::variant<steps::Record, steps::Lease, steps::Decide, steps::Start, steps::Execute,
                          steps::Inspect, steps::Await, steps::Finish>;

// What the log does not say about the session's model.
struct ModelFacts {
  wire::ModelInfo info;
  // Unless that has taken over already.
  std::optional<wire::ModelInfo> fallback;
};

}  // namespace steadyhand::planner
