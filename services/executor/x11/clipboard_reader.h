#pragma once

#include <string>

#include "services/executor/x11/connection.h"

namespace steadyhand::executor::x11 {

// Asks the application that owns the clipboard for its text, as `Desktop::ReadClipboard` says.
// DEADLINE_EXCEEDED if that application is stuck.
absl::StatusOr<std::string> ReadClipboard(Connection& connection);

}  // namespace steadyhand::executor::x11
