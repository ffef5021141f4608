#pragma once

#include <algorithm>

#include "steadyhand/v1/session.pb.h"

// Which tools a session gives its model.
namespace steadyhand::planner {

inline bool HasTool(const v1::SessionSpec& spec, v1::Tool tool) {
  return std::ranges::count(spec.tools().enabled(), tool) > 0;
}

// Whether a tool works on the whole screen.
inline bool OperatesDesktop(const v1::SessionSpec& spec) {
  return HasTool(spec, v1::TOOL_COMPUTER) || HasTool(spec, v1::TOOL_TARGETS);
}

}  // namespace steadyhand::planner
