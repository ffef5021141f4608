#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "services/recorder/store/append_plan.h"

namespace steadyhand::recorder {

using PlansById = std::map<int64_t, const AppendPlan*>;

// What to do about a session whose row another transaction holds.
enum class IfLocked { kWait, kSkip };

// Carries out, in one statement, each plan whose claim and head still stand. Returns their ids.
absl::StatusOr<std::set<int64_t>> WriteAppends(sql::Connection& db, const PlansById& plans,
                                               IfLocked if_locked);

}  // namespace steadyhand::recorder
