#pragma once

#include <string>
#include <vector>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::testing {

// Holds the record of an ended session against what its application received, as
// `Observer::Inputs` gives it. Returns what is wrong.
//
// The application must have received each action that is recorded as done, once and in order, then
// any first part of those that were cut short or are in doubt, and nothing else.
std::vector<std::string> Audit(const std::vector<v1::Event>& history,
                               const std::vector<std::string>& received);

}  // namespace steadyhand::testing
