#pragma once

#include <absl/status/statusor.h>

#include "services/planner/settings/settings.h"
#include "steadyhand/v1/keys.pb.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

// For words that a caller sends the model.
absl::Status CheckCallersText(absl::string_view field, const std::string& text);

// Checks that `key` may give this response to this wait of `session`, and fills in its defaults.
absl::StatusOr<v1::RespondRequest> ResolveResponse(v1::RespondRequest request,
                                                   const v1::Session& session,
                                                   const v1::ApiKey& key, const Settings& settings);

}  // namespace steadyhand::planner
