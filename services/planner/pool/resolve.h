#pragma once

#include <set>
#include <string>

#include <absl/status/statusor.h>

namespace steadyhand::planner {

// The IP:PORT of each executor that HOST:PORT stands for. A name that does not exist, as that of a
// headless Service with no pods, stands for none. UNAVAILABLE if DNS does not answer.
absl::StatusOr<std::set<std::string>> ResolveExecutors(const std::string& address);

}  // namespace steadyhand::planner
