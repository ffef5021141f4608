#pragma once

#include <string>
#include <vector>

#include "services/planner/toolsets/scale.h"
#include "services/planner/toolsets/tool_input.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::planner {

// The names of the computer tool's 17 members.
std::vector<std::string> ComputerMembers();

// Turns one of them into actions in native pixels. Errors are noted in `input`.
std::vector<v1::Action> ParseComputerMember(const std::string& member, ToolInput& input, Axis x,
                                            Axis y);

}  // namespace steadyhand::planner
