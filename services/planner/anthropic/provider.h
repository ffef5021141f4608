#pragma once

#include <memory>
#include <string>

#include <absl/time/time.h>

#include "services/planner/models/provider.h"

namespace steadyhand::planner::anthropic {

struct Options {
  std::string base_url = "https://api.anthropic.com";
  // Empty if the operator gave none.
  std::string api_key;
  // If given, the key is read from here for each call, so that it can be rotated.
  std::string api_key_file;
  // How long a streamed reply may stay silent.
  absl::Duration idle_timeout = absl::Minutes(5);
  absl::Duration first_backoff = absl::Milliseconds(500);
};

// Anthropic's Messages API.
std::unique_ptr<Provider> NewProvider(Options options);

}  // namespace steadyhand::planner::anthropic
