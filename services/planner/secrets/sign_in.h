#pragma once

#include <absl/status/status.h>

#include "services/lib/secrets/placeholders.h"

// The cookies, headers and URL token with which a browser starts.
namespace steadyhand::planner {

// Returns those three with their values, and leaves them in `browser` without.
v1::BrowserSettings TakeSignIn(v1::BrowserSettings& browser);

// Puts the secrets' values in place of their placeholders. INVALID_ARGUMENT, which holds no value,
// for one that cannot be sent as it is.
absl::Status FillSignIn(v1::BrowserSettings& browser, const secrets::Secrets& secrets);

}  // namespace steadyhand::planner
