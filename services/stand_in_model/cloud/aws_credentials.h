#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/stand_in_model/http/exchange.h"

namespace steadyhand::stand_in {

// AWS STS's AssumeRoleWithWebIdentity.
HttpResponse AssumeRoleWithWebIdentity(const HttpRequest& http, absl::Duration lifetime);

// The secret of the static key, or of a temporary one whose session is live. Otherwise
// PERMISSION_DENIED, with AWS's name for the error as the reason.
absl::StatusOr<std::string> AwsSecretOf(absl::string_view key_id, absl::string_view session_token);

}  // namespace steadyhand::stand_in
