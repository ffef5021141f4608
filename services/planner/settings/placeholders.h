#pragma once

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

// Checks that whatever looks like {{secret:NAME}} in a caller's `words` is a placeholder that
// `spec` gives a meaning. The model would otherwise be asked to type what it cannot.
absl::Status CheckSecretsAreDeclared(absl::string_view words, const v1::SessionSpec& spec);

}  // namespace steadyhand::planner
