#pragma once

#include <stop_token>
#include <string>

#include "clients/cli/connection.h"

namespace steadyhand::cli {

// Tries for 10 s under the one id. UNAVAILABLE: the session may exist, and the error names the id.
absl::StatusOr<v1::Session> CreateSession(const Planner& planner, const v1::SessionSpec& spec,
                                          const std::string& request_id,
                                          const std::stop_token& stop);

// For a stack that a command has started for itself. One that was killed leaves its sessions open,
// and nobody expects the next to continue them.
absl::Status CancelLeftovers(const Planner& planner);

}  // namespace steadyhand::cli
