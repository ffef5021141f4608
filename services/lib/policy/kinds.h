#pragma once

#include <set>
#include <string>

#include <absl/status/statusor.h>

#include "steadyhand/v1/action.pb.h"

// The names by which a policy knows actions: the fields of `Action` and of `BrowserAction`.
namespace steadyhand::policy {

using Kinds = std::set<std::string>;

// INVALID_ARGUMENT, with the choices, unless it is such a name.
absl::StatusOr<std::string> ParseKind(const std::string& name);

struct KindsOfAction {
  explicit KindsOfAction(const v1::Action& action);

  bool IsAllowedBy(const Kinds& allowed) const;
  // For the lists that block, or that ask for approval.
  bool IsPickedBy(const Kinds& picked) const;

  // For messages, such as "click" or "browser click".
  std::string name;
  // Allowing any of them allows the action.
  Kinds names;
  // What else it does. That does not allow it, but is picked as its names are.
  Kinds effects;
};

}  // namespace steadyhand::policy
