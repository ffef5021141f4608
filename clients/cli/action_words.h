#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::cli {

// Reads actions as they are typed at a shell: `click 640,400 type hello key ctrl+s`. A verb says
// which words follow it, so a text is never taken for an action. After `browser` they are the
// browser's, until `desktop`. A word that starts with "{" is an `Action` in YAML or JSON.
absl::StatusOr<std::vector<v1::Action>> ParseActions(const std::vector<std::string>& words);

// Splits a command into words at spaces outside quotes, as a shell does. Nothing is expanded.
absl::StatusOr<v1::Launch> ParseLaunch(absl::string_view command);

}  // namespace steadyhand::cli
