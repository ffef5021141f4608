#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "services/executor/cdp/transport.h"

namespace steadyhand::cdp {

// Whether it is a ws://, wss://, http:// or https:// URL.
bool IsEndpoint(const std::string& url);

// Reaches a browser that already runs. An HTTP endpoint is asked for its /json/version first. TLS
// is verified against the system's authorities, and no proxy is used. No error quotes the URL,
// which may hold a token.
absl::StatusOr<std::unique_ptr<Transport>> OverWebSocket(const std::string& endpoint,
                                                         const std::stop_token& stop);

}  // namespace steadyhand::cdp
