#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "steadyhand/v1/query.pb.h"

namespace steadyhand::cli {

// The flags that pick sessions, as they were typed. What is empty leaves no session out.
struct FilterFlags {
  std::vector<std::string> states;
  std::vector<std::string> failures;
  // Each a day in UTC, which is included; an RFC 3339 time; or an age such as 7d.
  std::string since;
  std::string until;
  // KEY=VALUE each.
  std::vector<std::string> labels;
  std::string model;
  std::string creator;
  std::string words;
  // Empty is a goal too: that of a session that failed with none open.
  std::optional<std::string> failed_goal;
  bool in_doubt = false;
  bool unretried = false;
  bool legal_hold = false;
};

// Ages count back from `now`.
absl::StatusOr<v1::SessionFilter> MakeFilter(const FilterFlags& flags, absl::Time now);

}  // namespace steadyhand::cli
