#pragma once

#include <absl/strings/string_view.h>

#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand {

// The newest log format that this build understands. See `Event.min_reader_version`.
inline constexpr int kReaderVersion = 1;

// The tenant of every caller while authentication is off.
inline constexpr absl::string_view kDefaultTenant = "default";

// Folds the next event of a log into the public summary. Planner and recorder both use it, so
// they cannot disagree. Only `SessionCreated` touches the spec.
void Apply(v1::Session& session, const v1::Event& event);

bool BeginsStep(const v1::Session& session, const v1::Event& event);
void AddUsage(v1::Usage& total, const v1::Usage& more);

bool HasEnded(const v1::Session& session);

// What a person has found, or else what the result says.
v1::Commit CommitOf(const v1::Session& session);
bool IsInDoubt(const v1::Session& session);

}  // namespace steadyhand
