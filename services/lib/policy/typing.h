#pragma once

#include <string>

#include "services/lib/policy/policy.h"

// Follows text that is entered in pieces.
namespace steadyhand::policy {

// The unfinished word with what the action types after it. Empty if the action types nothing.
std::string TextAfter(const v1::Action& action, const Context& context);

// The word that is unfinished after the action.
std::string WordAfter(const v1::Action& action, const Context& context);

}  // namespace steadyhand::policy
