#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/lib/session/wire.h"
#include "services/planner/settings/resolver.h"
#include "steadyhand/internal/v1/config.pb.h"

// Where webhooks may go.
namespace steadyhand::planner {

// Checks the operator's settings, and fills in their defaults.
void ResolveWebhookConfig(Resolver& resolver, wire::WebhookConfig& config);

void CheckWebhooks(Resolver& resolver, const v1::SessionSpec& spec,
                   const wire::WebhookConfig& config);

// The URL's HOST:PORT, or INVALID_ARGUMENT unless `config` allows it. Only URLs so plain that every
// parser finds the same host in them pass. An error never repeats the path, which may hold a token.
absl::StatusOr<std::string> AllowedWebhookHost(absl::string_view url,
                                               const wire::WebhookConfig& config);

}  // namespace steadyhand::planner
