#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/planner/models/model_table.h"

namespace steadyhand::planner {

// The operator's configuration, checked and with every default filled in.
struct Settings {
  static absl::StatusOr<Settings> From(wire::PlannerConfig config, const Variables& variables);

  const wire::TenantLimits& LimitsOf(const std::string& tenant) const;
  // The operator's policies that hold for the tenant's sessions.
  std::vector<v1::Policy> PoliciesOf(const std::string& tenant) const;
  // INVALID_ARGUMENT, listing the pools, for an unknown one.
  absl::Status CheckPool(const std::string& name) const;

  wire::PlannerConfig config;
  ModelTable models;
};

}  // namespace steadyhand::planner
