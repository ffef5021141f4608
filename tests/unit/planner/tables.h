#pragma once

#include <map>
#include <string>

#include "services/lib/config/proto_file.h"
#include "services/planner/models/model_table.h"
#include "tests/support/checks.h"

namespace steadyhand::planner {

// `yaml` is a planner's configuration.
inline absl::StatusOr<wire::PlannerConfig> ConfigWith(
    const std::string& yaml, std::map<std::string, std::string> variables = {}) {
  wire::PlannerConfig config;
  testing::Must(config::ParseProto(yaml, "test", config));
  absl::Status status =
      ResolveProviders(config, [&](const std::string& name) { return variables[name]; });
  if (!status.ok()) return status;
  return config;
}

inline absl::StatusOr<ModelTable> TableWith(const std::string& models) {
  return ModelTable::Load(testing::Must(ConfigWith("models: " + models)));
}

}  // namespace steadyhand::planner
