#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "steadyhand/v1/query.pb.h"

// The terms of `session_index`: those that a session has, and those that a filter asks for.
// Recorders of different versions share them, so what one means never changes.
namespace steadyhand::recorder {

using Terms = std::vector<int64_t>;

// Sorted and distinct. `session` has its spec.
Terms TermsOf(const std::string& tenant, const v1::Session& session);

// A session matches if it has a term of each clause. There is at least one clause. Times, and which
// of the unfinished states a session is in, are left to be checked.
absl::StatusOr<std::vector<Terms>> ClausesOf(const std::string& tenant,
                                             const v1::SessionFilter& filter);

// See `FailureGroup.goal`. Empty unless the session failed.
std::string FailedGoal(const v1::Session& session);

}  // namespace steadyhand::recorder
