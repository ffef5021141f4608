#pragma once

#include <absl/status/status.h>

#include "services/stand_in_model/http/exchange.h"

namespace steadyhand::stand_in {

bool HasSigV4(const HttpRequest& http);

// Recomputes the request's AWS signature, for any region. An error is PERMISSION_DENIED, with
// AWS's name for it as the reason.
absl::Status CheckSigV4(const HttpRequest& http, absl::string_view service);

}  // namespace steadyhand::stand_in
