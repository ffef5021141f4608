#pragma once

#include <absl/status/status.h>

#include "services/gateway/api/upstream.h"
#include "services/gateway/http/exchange.h"

// Each answers a request by a call. An error that comes before the answer has begun is left for
// the caller to send.
namespace steadyhand::gateway {

absl::Status Forward(const Upstreams& upstreams, const Method& method, const Caller& caller,
                     Exchange& exchange);

// `Recorder.GetBlob`, as raw bytes.
absl::Status ForwardBlob(const Upstreams& upstreams, absl::string_view sha256, const Caller& caller,
                         Exchange& exchange);

}  // namespace steadyhand::gateway
