#pragma once

#include <string>
#include <vector>

#include "services/planner/toolsets/action_writer.h"

// The members of Anthropic's computer tool. Their names also switch off other tools' actions.
namespace steadyhand::planner {

// All 17.
std::vector<std::string> ComputerMembers();

// The one that does what `action` does. Empty if there is none.
std::string MemberFor(const v1::Action& action);

// Turns one of them into actions in native pixels. Errors are noted in `input`.
std::vector<v1::Action> ParseComputerMember(const std::string& member, ToolInput& input,
                                            const Space& space);

}  // namespace steadyhand::planner
