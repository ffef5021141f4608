#pragma once

#include <optional>
#include <string>

#include "steadyhand/v1/event.pb.h"

namespace steadyhand::planner {

// What is amiss, if a command's or a file's check fails on the result of its command. The model is
// told this, so it says what was found and not what was expected.
std::optional<std::string> FindingOf(const v1::Check& check, const v1::ActionResult& result);

}  // namespace steadyhand::planner
