#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

#include "clients/cli/recorders.h"
#include "clients/cli/spec.h"

// `steadyhand routine`.
namespace steadyhand::cli {

struct RoutineOptions : HistoryOptions {
  // NAME or NAME@VERSION.
  std::string routine;
  std::string session;
  // NAME=VALUE each.
  std::vector<std::string> parameters;
  std::vector<std::string> constants;
  // X,Y,WxH[@TITLE] each.
  std::vector<std::string> ignored;
  SpecFlags changes;
  std::string request_id;
  bool yes = false;
};

absl::Status SaveRoutine(const RoutineOptions& options);
absl::Status ListRoutines(const RoutineOptions& options);
absl::Status ShowRoutine(const RoutineOptions& options);
absl::Status DeleteRoutine(const RoutineOptions& options);

}  // namespace steadyhand::cli
