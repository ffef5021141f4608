#pragma once

#include <array>
#include <optional>

#include <absl/time/time.h>

#include "services/planner/http/client.h"
#include "services/planner/models/chat.h"

// What providers' rate headers allow, and what a call takes of that.
namespace steadyhand::planner {

// Requests, input tokens, output tokens, and both kinds together.
inline constexpr size_t kMeters = 4;

// A token bucket.
struct Allowance {
  double limit = 0;
  double remaining = 0;
  absl::Duration until_full;
};

using Allowances = std::array<std::optional<Allowance>, kMeters>;
using Demand = std::array<double, kMeters>;

// From Anthropic's headers or OpenAI's.
Allowances ReadAllowances(const http::ResponseHead& head, absl::Time now);

// An estimate, with cached tokens counted as the model's provider counts them.
Demand DemandOf(const Question& question);

}  // namespace steadyhand::planner
