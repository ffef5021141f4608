#include "services/lib/auth/roles.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"

namespace steadyhand::auth {

std::string RoleName(v1::Role role) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::Role_Name(role), "ROLE_"));
}

absl::StatusOr<v1::Role> ParseRole(absl::string_view name) {
  v1::Role role = v1::ROLE_UNSPECIFIED;
  v1::Role_Parse("ROLE_" + absl::AsciiStrToUpper(name), &role);
  if (role != v1::ROLE_UNSPECIFIED) return role;
  return absl::InvalidArgumentError(absl::StrCat("there is no role ", Quote(Abbreviate(name, 80)),
                                                 ". The roles are ",
                                                 RoleNames(KeyWithEveryRole(""))));
}

std::string RoleNames(const v1::ApiKey& key) {
  return absl::StrJoin(key.roles(), ",", [](std::string* names, int role) {
    names->append(RoleName(static_cast<v1::Role>(role)));
  });
}

absl::Status CheckRole(const v1::ApiKey& key, v1::Role role, absl::string_view purpose) {
  if (std::ranges::find(key.roles(), role) != key.roles().end()) return absl::OkStatus();
  return WithReason(
      absl::PermissionDeniedError(absl::StrCat(purpose, " needs the role ", RoleName(role),
                                               ", and ", key.name(), " has only ", RoleNames(key))),
      reasons::kRoleMissing);
}

v1::ApiKey KeyWithEveryRole(const std::string& owner) {
  v1::ApiKey key;
  key.set_name("keys/" + owner);
  key.set_tenant(std::string(kDefaultTenant));
  key.set_owner(owner);
  for (int role = v1::ROLE_UNSPECIFIED + 1; role <= v1::Role_MAX; ++role) {
    key.add_roles(static_cast<v1::Role>(role));
  }
  return key;
}

}  // namespace steadyhand::auth
