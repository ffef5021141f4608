#pragma once

#include <absl/time/time.h>

#include "services/lib/session/wire.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// Starts the counters of failures and endings at 0, so that an alert sees the first of each.
void ZeroSessionCounters();

// Counts an event that has been committed. `session` includes it.
void CountEvent(const v1::Session& session, const v1::Event& event);

// For the phases whose length no event holds.
void CountActionsTime(absl::Duration duration);
void CountCommitTime(absl::Duration duration);

}  // namespace steadyhand::planner
