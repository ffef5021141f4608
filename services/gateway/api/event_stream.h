#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include "services/gateway/api/upstream.h"
#include "services/gateway/http/exchange.h"

namespace steadyhand::gateway {

// Calls a method that streams, and answers with server-sent events. An error that comes before the
// answer has begun is left for the caller to send.
absl::Status StreamEvents(const Upstreams& upstreams, const Method& method, Caller caller,
                          const google::protobuf::Message& request, Exchange& exchange);

// Sends a passing error as an event if the client is resuming. Any other is left for the caller.
void RefuseStream(const absl::Status& error, Exchange& exchange);

}  // namespace steadyhand::gateway
