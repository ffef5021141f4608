#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/keys.pb.h"

namespace steadyhand::auth {

// "run", "read" and so on.
std::string RoleName(v1::Role role);
absl::StatusOr<v1::Role> ParseRole(absl::string_view name);
// "run,read".
std::string RoleNames(const v1::ApiKey& key);

// PERMISSION_DENIED unless the key has the role, which `purpose` needs.
absl::Status CheckRole(const v1::ApiKey& key, v1::Role role, absl::string_view purpose);

// A key of the default tenant that has every role and never expires.
v1::ApiKey KeyWithEveryRole(const std::string& owner);

}  // namespace steadyhand::auth
