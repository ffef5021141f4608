#pragma once

#include <optional>
#include <string>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

namespace steadyhand::stand_in {

// A token that says until when it is good, and for what.
std::string IssueToken(absl::string_view purpose, absl::Time expiry);
// Nothing but the stand-in's own tokens for that purpose has an expiry.
std::optional<absl::Time> ExpiryOf(absl::string_view purpose, absl::string_view token);

// Whether the clouds' mocks take this for a workload's identity token.
bool IsIdentityToken(absl::string_view token);

// In whole seconds, as the clouds write it.
std::string FormatExpiry(absl::Time expiry);

}  // namespace steadyhand::stand_in
