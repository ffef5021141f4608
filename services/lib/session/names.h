#pragma once

#include <string>

#include <absl/status/status.h>

namespace steadyhand {

std::string NewSessionName();

// INVALID_ARGUMENT unless `name` has the form "sessions/ID".
absl::Status CheckSessionName(absl::string_view name);

absl::Status CheckRoutineName(absl::string_view name);

}  // namespace steadyhand
