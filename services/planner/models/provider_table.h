#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/config.pb.h"

// The providers that models may name: the built-in ones, with the operator's.
namespace steadyhand::planner {

// Gives an environment variable, or "".
using Variables = std::function<std::string(const std::string& name)>;

// Adds the built-in providers, fills in what the variables and the defaults say, and checks all.
absl::Status ResolveProviders(wire::PlannerConfig& config, const Variables& variables);

// For a provider that has none.
std::string HowToGiveAKey(const wire::ProviderConfig& provider);

bool IsOnAws(wire::Api api);

// As `ConversationStarted.dialect` has it.
std::string DialectName(wire::Api api);

}  // namespace steadyhand::planner
