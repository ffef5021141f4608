#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "services/lib/keys/keys.h"
#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/policy.pb.h"

// What a model may do. Pure, so that the planner and the executor come to the same verdict.
namespace steadyhand::policy {

// INVALID_ARGUMENT, naming the field, for an unknown kind or key, a bad pattern, or too many rules.
absl::Status Validate(const v1::Policy& policy);

// What earlier actions have left behind.
struct Context {
  std::set<keys::Keysym> held_keys;
  // Absent until an action has put the pointer somewhere.
  std::optional<v1::Point> pointer;
  int64_t actions_done = 0;
  // The word that typing has begun and not ended, which may be the first piece of a URL.
  std::string typed_word;
  // `pointer` is absent because it went to a cell or a text.
  bool pointer_at_named_target = false;
};

// Takes note of an action that was carried out, in whole or in part.
void Advance(Context& context, const v1::Action& action);

struct Verdict {
  // Says which action breaks which rule, in words for the model. Empty if none does.
  std::string violation;
  // What must be approved, by the action's index.
  std::map<int, v1::Approval> approvals;
};

// Judges a whole batch by all the policies, each action in the context that those before it leave.
// A policy that is not valid refuses everything.
//
// A cell or a text passes `allowed_regions`, as does an action at the pointer that it has left. So
// judge each of those again, with its point, before it is carried out.
Verdict Check(const std::vector<v1::Policy>& policies, const std::vector<v1::Action>& actions,
              Context context);

}  // namespace steadyhand::policy
