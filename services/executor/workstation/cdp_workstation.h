#pragma once

#include <memory>
#include <string>

#include "services/executor/lease/workstation.h"

namespace steadyhand::executor {

// A browser that somebody else runs, and nothing besides. Each session gets a context of its own.
// INVALID_ARGUMENT if `endpoint` is not a URL that could lead to one.
absl::StatusOr<std::unique_ptr<Workstation>> MakeCdpWorkstation(std::string endpoint);

}  // namespace steadyhand::executor
