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
// Ask the model, though not before `not_before`.
struct Decide {
  v1::ModelSettings settings;
  absl::Time not_before;
};
// Record the intent to run the proposed batch.
struct Start {
  v1::Event event;
};
// Have the started batch performed, or learn its results if it already was.
struct Execute {};
// Fence the desktop, and end.
struct Finish {
  v1::SessionEnded ending;
};

}  // namespace steps

using Step = std::variant<steps::Record, steps::Lease, steps::Decide, steps::Start, steps::Execute,
                          steps::Finish>;

// What the log does not say about the session's model.
struct ModelFacts {
  wire::ModelInfo info;
  std::string dialect;
};

// What to do about a session that has not ended. Resuming after a crash is nothing more than
// calling this on the stored log.
Step Next(const State& state, const ModelFacts& model, absl::Time now);

v1::SessionEnded Failed(v1::FailureReason reason, absl::string_view message);

}  // namespace steadyhand::planner
